#pragma once

// The one definition of each figure of a report. The writers, `compare`, `derive`, `reduce` and
// `Report` itself ask these functions, and shares.hpp adds their results up.
//
// A row is a region's position. A column is a metric's position or, after the metrics, that of one
// of `extra_columns`.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "papiary/detail/mpi_marker.hpp"
#include "papiary/papi/detail/names/spelling.hpp"
#include "papiary/profile/detail/report/node_counts.hpp"
#include "papiary/profile/detail/report/report_data.hpp"

namespace papiary::detail {

inline bool is_reduced(const ReportData& data) noexcept {
  return data.over == StatisticsOver::ranks;
}

// Empty if the report does not have the fact.
inline std::string_view fact_of(const ReportData& data, const char* name) {
  const auto found = data.facts.find(name);
  return found != data.facts.end() ? found->second : std::string_view{};
}

// A share in MPI of 0 is kept for reductions, but is no finding: the calls may not be recorded.
inline std::optional<Statistic> stated(const ReportData& data, RunMember member) noexcept {
  const bool is_of_mpi =
      member == RunMember{&ReportData::mpi_share} || member == &ReportData::useful_time;
  const bool has_mpi = data.mpi_share && !(data.mpi_share->max <= 0);
  return is_of_mpi && !has_mpi ? std::nullopt : data.*member;
}

inline bool is_derived(const ReportData& data, std::size_t metric) {
  return std::ranges::count(data.derived, data.metrics[metric].name) > 0;
}

inline bool starts_with_calls_and_time(const std::vector<Metric>& metrics) noexcept {
  return metrics.size() >= first_event_metric && metrics[calls_metric].name == "calls" &&
         metrics[time_metric].name == "time";
}

// The metric that `name` stands for. Throws if the name is ambiguous.
inline std::optional<std::size_t> metric_position(const Site& site,
                                                  const std::vector<Metric>& metrics,
                                                  std::string_view name) {
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    if (same_ignoring_case(metrics[i].name, trimmed(name))) return i;
  }
  std::optional<std::size_t> position;
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    if (!names_event(name, metrics[i].name)) continue;
    if (position && metrics[*position].name != metrics[i].name) {
      site.fail(PapiErrc::no_event,
                {"\"", name, "\" could be ", metrics[*position].name, " or ", metrics[i].name});
    }
    if (!position) position = i;
  }
  return position;
}

inline std::size_t column_of_extra(const ReportData& data, std::size_t extra) noexcept {
  return data.metrics.size() + extra;
}

// Null for a metric's column.
inline const ExtraColumn* extra_at(const ReportData& data, std::size_t column) noexcept {
  return column < data.metrics.size() ? nullptr : &extra_columns[column - data.metrics.size()];
}

inline std::optional<std::size_t> column_named(const Site& site, const ReportData& data,
                                               std::string_view name) {
  if (const auto metric = metric_position(site, data.metrics, name)) return metric;
  for (std::size_t extra = 0; extra < extra_count; ++extra) {
    if (same_ignoring_case(extra_columns[extra].name, trimmed(name)))
      return column_of_extra(data, extra);
  }
  return std::nullopt;
}

inline double pick(const Statistic& statistic, Pick which) noexcept {
  if (which == Pick::sum) return statistic.sum;
  if (which == Pick::mean) return statistic.mean();
  return which == Pick::max ? statistic.max : statistic.imbalance();
}

// The CPU times of a team region's threads, or over ranks of its teams; empty for another region.
inline std::optional<Statistic> team_cpu_of(const ReportData& data, std::size_t row) {
  const Statistics& stored = data.extras[extra_named("team_cpu_time")];
  return stored.empty() ? std::nullopt : stored[row];
}

// The times whose max / mean is the imbalance of a report's threads or ranks. A team's threads all
// stay in a team region until it ends, so only their CPU times can differ.
inline std::optional<Statistic> load_of(const ReportData& data, std::size_t row) {
  const std::optional<Statistic> cpu = is_reduced(data) ? std::nullopt : team_cpu_of(data, row);
  return cpu ? cpu : data.regions[row].statistics[time_metric];
}

inline bool is_mpi_call(std::string_view region) noexcept {
  return region.starts_with("MPI_") || region == collectively_row ||
         region == collectively_set_up_row || region == deferred_check_row;
}

// Whether some thread or rank has a problem in place of its time in MPI.
inline bool lacks_mpi_time(const std::vector<Problem>& problems) {
  return std::ranges::any_of(problems, [](const Problem& problem) {
    return problem.message.starts_with(mpi_time_is_missing);
  });
}

// Each rank's time in the region outside MPI. It is stored only where that is not all of the time.
inline std::optional<Statistic> useful_time_of(const ReportData& data, std::size_t row) {
  const std::optional<Statistic>& time = data.regions[row].statistics[time_metric];
  const std::optional<double>& in_mpi = data.mpi_inside[row];
  if (!time || is_mpi_call(data.regions[row].name)) return std::nullopt;
  if (!is_reduced(data)) {
    // The calls inside an open region have visits that the region's time lacks.
    if (in_mpi && data.regions[row].open) return std::nullopt;
    return single(std::max(0.0, time->max - in_mpi.value_or(0)), 0);
  }
  const Statistics& stored = data.extras[extra_named("useful_time")];
  return !in_mpi ? time : stored.empty() ? std::nullopt : stored[row];
}

// Null if the region has none.
inline const Series* series_of(const ReportData& data, std::size_t kind, std::size_t row) noexcept {
  const std::vector<Series>& all = data.series[kind];
  return all.empty() || all[row].buckets.empty() ? nullptr : &all[row];
}

// Whether no region has a value in the extra column. Some columns are computed, not stored.
inline bool lacks_extra(const ReportData& data, std::size_t extra) noexcept {
  const ExtraSource source = extra_columns[extra].source;
  return source != ExtraSource::thread_times && source != ExtraSource::outside_mpi &&
         data.extras[extra].empty();
}

inline std::optional<Statistic> statistic_of(const ReportData& data, std::size_t row,
                                             std::size_t column) {
  const ExtraColumn* const extra = extra_at(data, column);
  if (extra == nullptr) return data.regions[row].statistics[column];
  if (extra->source == ExtraSource::outside_mpi) return useful_time_of(data, row);
  if (extra->source == ExtraSource::thread_times && !is_reduced(data)) {
    const std::optional<Statistic> time = extra->of_process == Pick::imbalance
                                              ? load_of(data, row)
                                              : data.regions[row].statistics[time_metric];
    return time ? std::optional{single(pick(*time, extra->of_process), 0)} : std::nullopt;
  }
  const Statistics& stored = data.extras[column - data.metrics.size()];
  return stored.empty() ? std::nullopt : stored[row];
}

inline int contributors_of(const ReportData& data, std::size_t row, std::size_t metric) {
  return data.regions[row].statistics[metric].value_or(Statistic{}).contributors;
}

// A region's value as one number: the sum over threads or ranks. But a process's time is that of
// its slowest thread, and an instantaneous value is the mean.
inline std::optional<double> total_of(const ReportData& data, std::size_t row, std::size_t column) {
  const std::optional<Statistic> value = statistic_of(data, row, column);
  if (!value) return std::nullopt;
  if (const ExtraColumn* const extra = extra_at(data, column)) {
    // Where the statistic is over ranks, or over the one process, the threads are joined already.
    const bool over_threads = !is_reduced(data) && extra->source == ExtraSource::recorded;
    return pick(*value, over_threads ? extra->of_process : extra->shown);
  }
  if (column == time_metric && !is_reduced(data)) return value->max;
  return data.metrics[column].instant ? value->mean() : value->sum;
}

// Whether the region's time is that of several threads of one process.
inline bool has_several_threads(const ReportData& data, std::size_t row) {
  const auto all = statistic_of(data, row, column_of_extra(data, extra_named("thread_time")));
  const std::optional<double> time = total_of(data, row, time_metric);
  return all && time && all->sum > *time * 1.000001;
}

// How many threads worked under the region without entering it, and could not count.
inline int uncounted_threads(const ReportData& data, std::size_t row) {
  const std::size_t column = column_of_extra(data, extra_named("uncounted_threads"));
  const double threads = total_of(data, row, column).value_or(0);
  return threads >= 1 ? static_cast<int>(std::min(threads, 1e9)) : 0;
}

// The longest of the visits that a partial report counts up to its moment, without their events.
inline std::optional<double> open_time_of(const ReportData& data, std::size_t row) {
  return total_of(data, row, column_of_extra(data, extra_named("open_time")));
}

// Whether the row is an MPI call in which the event was not read. The event's count is then no
// loss, but a part of the self value of the region around the call.
inline bool is_only_timed(const ReportData& data, std::size_t row, std::size_t column) {
  const RegionResult& region = data.regions[row];
  return column < data.metrics.size() && !region.statistics[column] &&
         region.statistics[time_metric] && is_mpi_call(region.name);
}

// Whether threads or ranks that entered the region should have counted the event, and did not.
inline bool lacks_contributors(const ReportData& data, std::size_t row, std::size_t metric) {
  const int contributors = contributors_of(data, row, metric);
  if (contributors >= contributors_of(data, row, time_metric)) return false;
  const Metric& event = data.metrics[metric];
  if (event.scope == EventScope::thread) return is_reduced(data) || !event.instant;
  if (event.scope == EventScope::node) return may_lack_nodes(data, row, metric);
  return is_reduced(data) && contributors > 0;
}

// Whether an event's total leaves out some of the region's work.
inline bool is_partial(const ReportData& data, std::size_t row, std::size_t column) {
  if (column < first_event_metric || column >= data.metrics.size() || is_derived(data, column))
    return false;
  if (is_only_timed(data, row, column)) return false;
  const Metric& event = data.metrics[column];
  const bool workers_add_to_it = event.scope == EventScope::thread && !event.instant;
  return lacks_contributors(data, row, column) || open_time_of(data, row) ||
         (workers_add_to_it && uncounted_threads(data, row) > 0);
}

// The totals of the regions directly inside. For a region without a total, take those inside it.
inline double total_inside(const ReportData& data, std::size_t row, std::size_t metric) {
  double sum = 0;
  for (std::size_t child = row + 1; child < data.ends[row]; child = data.ends[child]) {
    const std::optional<double> total = total_of(data, child, metric);
    sum += total ? *total : total_inside(data, child, metric);
  }
  return sum;
}

// What is left of the region's total without the regions inside; 0 if there is no total. Whatever
// those regions failed to measure stays in the remainder, so remainders add up to the whole.
inline double remainder_of(const ReportData& data, std::size_t row, std::size_t metric) {
  const std::optional<double> total = total_of(data, row, metric);
  if (!total || metric == calls_metric) return total.value_or(0);
  const double rest = *total - total_inside(data, row, metric);
  // Children that ran side by side, or estimates, can come to more than their parent.
  return data.metrics[metric].scope == EventScope::thread ? std::max(rest, 0.0) : rest;
}

// The self value: the remainder, if nothing that went into it is missing or partial.
inline std::optional<double> self_of(const ReportData& data, std::size_t row, std::size_t metric) {
  if (!data.regions[row].statistics[metric] || data.metrics[metric].instant) return std::nullopt;
  for (std::size_t child = row + 1; metric != calls_metric && child < data.ends[row];
       child = data.ends[child]) {
    // The children of an open region have visits that the region's total does not have yet.
    if (data.regions[row].open || is_partial(data, row, metric)) return std::nullopt;
    if (is_only_timed(data, child, metric)) continue;
    if (!data.regions[child].statistics[metric] || is_partial(data, child, metric))
      return std::nullopt;
  }
  return remainder_of(data, row, metric);
}

// A total or a self value as people see it: time over ranks is the mean of the ranks that entered.
inline std::optional<double> as_shown(const ReportData& data, std::size_t row, std::size_t column,
                                      std::optional<double> value) {
  if (!value || column != time_metric || !is_reduced(data)) return value;
  return *value / contributors_of(data, row, column);
}

inline std::optional<double> shown_of(const ReportData& data, std::size_t row, std::size_t column) {
  return as_shown(data, row, column, total_of(data, row, column));
}

// What `compare` uses. A partial count would pass for a change.
inline std::optional<double> comparable_of(const ReportData& data, std::size_t row,
                                           std::size_t column) {
  return is_partial(data, row, column) ? std::nullopt : shown_of(data, row, column);
}

// What a ratio or a formula is given. Time is the slowest thread's or rank's, so that a rate is
// that of all together.
inline std::optional<double> input_of(const ReportData& data, std::size_t row, std::size_t metric) {
  const std::optional<Statistic>& value = data.regions[row].statistics[metric];
  if (!value) return std::nullopt;
  if (metric == time_metric) return value->max;
  if (data.metrics[metric].scope != EventScope::thread && !data.metrics[metric].instant) {
    if (may_lack_time(data, row, metric)) return std::nullopt;
    // Only the profiler's own thread reads such an event, so its visits must cover the slowest's.
    const std::optional<Statistic>& time = data.regions[row].statistics[time_metric];
    const auto imbalance =
        total_of(data, row, column_of_extra(data, extra_named("thread_imbalance")));
    const bool slowest = !is_reduced(data) && time && time->max_at == value->max_at;
    // The imbalance of a team region is of CPU time, and its threads' visits are equally long.
    if (!slowest && imbalance > 1.05 && !team_cpu_of(data, row)) return std::nullopt;
  }
  return comparable_of(data, row, metric);
}

inline std::optional<double> per_call(std::optional<double> total, std::optional<double> calls) {
  return total && calls && *calls > 0 ? std::optional{*total / *calls} : std::nullopt;
}

}  // namespace papiary::detail
