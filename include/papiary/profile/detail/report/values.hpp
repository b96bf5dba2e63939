#pragma once

// The one definition of each figure of a report. The writers, `compare`, `derive`, `reduce` and
// `Report` itself ask these functions, and shares.hpp adds their results up.
// A row is a region's position, and a metric a position among the metrics.

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/papi/detail/names/spelling.hpp"
#include "papiary/profile/detail/report/extra_columns.hpp"
#include "papiary/profile/detail/report/node_counts.hpp"
#include "papiary/profile/detail/report/report_data.hpp"

namespace papiary::detail {

inline bool is_reduced(const RegionTree& tree) noexcept {
  return tree.over == StatisticsOver::ranks;
}

// The participants of a tree that is not reduced are the threads of one rank.
inline int rank_count(const RegionTree& tree) noexcept {
  return is_reduced(tree) ? std::max(tree.participants, 1) : 1;
}

inline bool has_several_ranks(const RegionTree& tree) noexcept { return rank_count(tree) > 1; }

// Empty if the report does not have the fact.
inline std::string_view fact_of(const ReportData& data, const char* name) {
  const auto found = data.facts.find(name);
  return found != data.facts.end() ? found->second : std::string_view{};
}

// The most threads that work in any one rank.
inline int threads_per_rank(const ReportData& data) {
  int most = std::max(1, std::atoi(std::string{fact_of(data, "threads")}.c_str()));
  for (const auto& [rank, binding] : data.placement.bindings)
    most = std::max(most, binding.threads);
  return most;
}

// Why the report's figures are not those of a run that did all its work; empty if they are.
inline std::string why_cut_short(const ReportData& data) {
  const std::string_view why = fact_of(data, fact::partial);
  const std::string_view status = fact_of(data, fact::exit_status);
  if (!why.empty()) return concat({"is partial (", why, ")"});
  if (status.empty() || status == "0") return {};
  return concat({"is of a run that failed (exit status ", status, ")"});
}

// A statistic of the run, as users get it. A share in MPI of 0 is kept for reductions, but is not
// shown, since the calls may not have been recorded. The same holds for the times that follow from
// it, unless MPI's start was seen: the calls would then have been seen too.
inline std::optional<Statistic> shown_run_statistic(const ReportData& data,
                                                    RunMember member) noexcept {
  const bool has_calls = data.mpi_share && !(data.mpi_share->max <= 0);
  if (member == &ReportData::mpi_share) return has_calls ? data.mpi_share : std::nullopt;
  const bool is_of_mpi =
      member == &ReportData::useful_time || member == &ReportData::communication_time;
  return is_of_mpi && !has_calls && !data.start_up_time ? std::nullopt : data.*member;
}

// This and the next give 0 for a statistic that the report does not have.
inline double mean_of(const std::optional<Statistic>& part) noexcept {
  return part ? part->mean() : 0;
}

inline double max_of(const std::optional<Statistic>& part) noexcept { return part ? part->max : 0; }

// A rank that has not contributed has 0.
inline double least_of_ranks(const Statistic& time, double ranks) noexcept {
  return time.contributors < ranks ? 0 : time.min;
}

inline bool has_problem(const std::vector<Problem>& problems, ProblemKind kind) {
  return std::ranges::count(problems, kind, &Problem::kind) > 0;
}

inline bool is_mpi_call(const RegionTree& tree, std::size_t row) noexcept {
  return tree.rows[row].kind == RegionKind::mpi_call;
}

// Whether the program has marked any region of its own.
inline bool has_marks(const RegionTree& tree) noexcept {
  return std::ranges::count(tree.rows, RegionKind::work, &RegionResult::kind) > 0;
}

// Whether the row is a part of MPI, and so no useful time.
inline bool is_in_mpi(const RegionTree& tree, std::size_t row) noexcept {
  return is_mpi_call(tree, row) || tree.rows[row].kind == RegionKind::mpi_start;
}

// Whether the row is that of MPI_Init, or a region around it.
inline bool holds_mpi_start(const RegionTree& tree, std::size_t row) noexcept {
  for (std::size_t inside = row; inside < tree.ends[row]; ++inside) {
    if (tree.rows[inside].kind == RegionKind::mpi_start) return true;
  }
  return false;
}

// Whether the row is the root, and has no region beside it.
inline bool is_whole_run(const RegionTree& tree, std::size_t row) noexcept {
  return tree.rows[row].kind == RegionKind::root && row == 0 && tree.ends[row] == tree.rows.size();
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

// A metric or an `Extra`.
struct Column {
  Column(std::size_t position) noexcept : metric{position} {}
  Column(Extra which) noexcept : extra{&column_of(which)} {}

  bool operator==(const Column&) const = default;

  std::size_t metric = 0;  // Only without an `extra`.
  const ExtraColumn* extra = nullptr;
};

inline std::string name_of(const RegionTree& tree, Column column) {
  return column.extra != nullptr ? text_of(column.extra->extra) : tree.metrics[column.metric].name;
}

inline std::string_view units_of(const RegionTree& tree, Column column) noexcept {
  return column.extra != nullptr ? column.extra->units : tree.metrics[column.metric].units;
}

inline std::optional<Column> column_named(const Site& site, const RegionTree& tree,
                                          std::string_view name) {
  if (const auto metric = metric_position(site, tree.metrics, name)) return *metric;
  for (const ExtraColumn& column : extra_columns) {
    if (same_ignoring_case(text_of(column.extra), trimmed(name))) return column.extra;
  }
  return std::nullopt;
}

inline double pick(const Statistic& statistic, Pick which) noexcept {
  if (which == Pick::sum) return statistic.sum;
  if (which == Pick::mean) return statistic.mean();
  return which == Pick::max ? statistic.max : statistic.imbalance();
}

inline std::optional<Statistic> stored_extra(const RegionResult& region, Extra extra) {
  const auto found = region.extras.find(extra);
  return found != region.extras.end() ? std::optional{found->second} : std::nullopt;
}

inline bool is_stored(const RegionTree& tree, Extra extra) {
  return std::ranges::any_of(tree.rows,
                             [&](const RegionResult& row) { return row.extras.contains(extra); });
}

// The CPU times of a team region's threads, or over ranks of its teams; empty for another region.
inline std::optional<Statistic> team_cpu_of(const RegionTree& tree, std::size_t row) {
  return stored_extra(tree.rows[row], Extra::team_cpu_time);
}

// A thread that spins takes as much CPU time as one that works.
inline bool hides_idle_threads(const RegionTree& tree, std::size_t row) {
  return tree.caveats.contains(Caveat::spinning_teams) && team_cpu_of(tree, row);
}

// The times whose max / mean is the imbalance of a report's threads or ranks. A team's threads all
// stay in a team region until it ends, so only their CPU times can differ.
inline std::optional<Statistic> load_of(const RegionTree& tree, std::size_t row) {
  if (is_reduced(tree) || !team_cpu_of(tree, row)) return tree.rows[row].statistics[time_metric];
  return hides_idle_threads(tree, row) ? std::nullopt : team_cpu_of(tree, row);
}

// Each rank's time in the region outside MPI. It is stored only where that is not all of the time.
inline std::optional<Statistic> useful_time_of(const RegionTree& tree, std::size_t row) {
  const std::optional<Statistic>& time = tree.rows[row].statistics[time_metric];
  const std::optional<double>& in_mpi = tree.mpi_inside[row];
  if (!time || is_in_mpi(tree, row)) return std::nullopt;
  if (!is_reduced(tree)) {
    // The calls inside an open region have visits that the region's time lacks.
    if (in_mpi && tree.rows[row].open) return std::nullopt;
    return single(std::max(0.0, time->max - in_mpi.value_or(0)), 0);
  }
  return in_mpi ? stored_extra(tree.rows[row], Extra::useful_time) : time;
}

// Null if the region has none.
inline const Series* series_of(const RegionResult& region, SeriesOver over) noexcept {
  const auto found = region.series.find(over);
  return found == region.series.end() || found->second.buckets.empty() ? nullptr : &found->second;
}

inline std::optional<Statistic> statistic_of(const RegionTree& tree, std::size_t row,
                                             Column column) {
  const ExtraColumn* const extra = column.extra;
  if (extra == nullptr) return tree.rows[row].statistics[column.metric];
  if (extra->source == ExtraSource::outside_mpi) return useful_time_of(tree, row);
  if (extra->extra == Extra::thread_imbalance && hides_idle_threads(tree, row)) return std::nullopt;
  if (extra->source == ExtraSource::thread_times && !is_reduced(tree)) {
    const std::optional<Statistic> time = extra->of_process == Pick::imbalance
                                              ? load_of(tree, row)
                                              : tree.rows[row].statistics[time_metric];
    return time ? std::optional{single(pick(*time, extra->of_process), 0)} : std::nullopt;
  }
  return stored_extra(tree.rows[row], extra->extra);
}

inline int contributors_of(const RegionTree& tree, std::size_t row, std::size_t metric) {
  return tree.rows[row].statistics[metric].value_or(Statistic{}).contributors;
}

// A region's value as one number: the sum over threads or ranks. But a process's time is that of
// its slowest thread, and an instantaneous value is the mean.
inline std::optional<double> total_of(const RegionTree& tree, std::size_t row, Column column) {
  const std::optional<Statistic> value = statistic_of(tree, row, column);
  if (!value) return std::nullopt;
  if (const ExtraColumn* const extra = column.extra) {
    // Where the statistic is over ranks, or over the one process, the threads are joined already.
    const bool over_threads = !is_reduced(tree) && extra->source == ExtraSource::recorded;
    return pick(*value, over_threads ? extra->of_process : extra->shown);
  }
  if (column == time_metric && !is_reduced(tree)) return value->max;
  return tree.metrics[column.metric].instant ? value->mean() : value->sum;
}

// Whether the region's time is that of several threads of one process.
inline bool has_several_threads(const RegionTree& tree, std::size_t row) {
  const auto all = statistic_of(tree, row, Extra::thread_time);
  const std::optional<double> time = total_of(tree, row, time_metric);
  return all && time && all->sum > *time * 1.000001;
}

// How many threads worked under the region without entering it, and could not count.
inline int uncounted_threads(const RegionTree& tree, std::size_t row) {
  const double threads = total_of(tree, row, Extra::uncounted_threads).value_or(0);
  return threads >= 1 ? static_cast<int>(std::min(threads, 1e9)) : 0;
}

// The longest of the visits that a partial report counts up to its moment, without their events.
inline std::optional<double> open_time_of(const RegionTree& tree, std::size_t row) {
  return total_of(tree, row, Extra::open_time);
}

// Whether the row is an MPI call in which the event was not read. The event's count is then no
// loss, but a part of the self value of the region around the call.
inline bool is_only_timed(const RegionTree& tree, std::size_t row, Column column) {
  const RegionResult& region = tree.rows[row];
  return column.extra == nullptr && !region.statistics[column.metric] &&
         region.statistics[time_metric] && is_mpi_call(tree, row);
}

// Whether threads or ranks that entered the region should have counted the event, and did not.
inline bool lacks_contributors(const RegionTree& tree, std::size_t row, std::size_t metric) {
  const int contributors = contributors_of(tree, row, metric);
  if (contributors >= contributors_of(tree, row, time_metric)) return false;
  const Metric& event = tree.metrics[metric];
  if (event.scope == EventScope::thread) return is_reduced(tree) || !event.instant;
  if (event.scope == EventScope::node) return may_lack_nodes(tree, row, metric);
  return is_reduced(tree) && contributors > 0;
}

// Whether an event's total leaves out some of the region's work.
inline bool is_partial(const RegionTree& tree, std::size_t row, Column column) {
  if (column.extra != nullptr || column.metric < first_event_metric) return false;
  const Metric& event = tree.metrics[column.metric];
  if (event.derived || is_only_timed(tree, row, column)) return false;
  const bool workers_add_to_it = event.scope == EventScope::thread && !event.instant;
  return lacks_contributors(tree, row, column.metric) || open_time_of(tree, row) ||
         (workers_add_to_it && uncounted_threads(tree, row) > 0);
}

// The totals of the regions directly inside. For a region without a total, take those inside it.
inline double total_inside(const RegionTree& tree, std::size_t row, std::size_t metric) {
  double sum = 0;
  for (std::size_t child = row + 1; child < tree.ends[row]; child = tree.ends[child]) {
    const std::optional<double> total = total_of(tree, child, metric);
    sum += total ? *total : total_inside(tree, child, metric);
  }
  return sum;
}

// What is left of the region's total without the regions inside; 0 if there is no total. Whatever
// those regions failed to measure stays in the remainder, so remainders add up to the whole.
inline double remainder_of(const RegionTree& tree, std::size_t row, std::size_t metric) {
  const std::optional<double> total = total_of(tree, row, metric);
  if (!total || metric == calls_metric) return total.value_or(0);
  const double rest = *total - total_inside(tree, row, metric);
  // Children that ran side by side, or estimates, can come to more than their parent.
  return tree.metrics[metric].scope == EventScope::thread ? std::max(rest, 0.0) : rest;
}

// Whether the times of these siblings may overlap, so that their sum is more than they took from
// the region around them. The rows from `first` to `end` are the siblings and all inside them.
inline bool may_overlap(const RegionTree& tree, std::size_t first, std::size_t end) noexcept {
  for (std::size_t row = first; row < end; row = tree.ends[row]) {
    if (tree.rows[row].side_by_side) return true;
  }
  return false;
}

// Whether the regions inside may have taken less of the region's time than they add up to.
inline bool hides_self_time(const RegionTree& tree, std::size_t row) {
  const std::optional<double> time = total_of(tree, row, time_metric);
  return may_overlap(tree, row + 1, tree.ends[row]) ||
         (time && total_inside(tree, row, time_metric) > 1.05 * *time);
}

// The self value: the remainder, if nothing that went into it is missing, partial or counted twice.
inline std::optional<double> self_of(const RegionTree& tree, std::size_t row, std::size_t metric) {
  if (!tree.rows[row].statistics[metric] || tree.metrics[metric].instant) return std::nullopt;
  if (metric == time_metric && hides_self_time(tree, row)) return std::nullopt;
  for (std::size_t child = row + 1; metric != calls_metric && child < tree.ends[row];
       child = tree.ends[child]) {
    // The children of an open region have visits that the region's total does not have yet.
    if (tree.rows[row].open || is_partial(tree, row, metric)) return std::nullopt;
    if (is_only_timed(tree, child, metric)) continue;
    if (!tree.rows[child].statistics[metric] || is_partial(tree, child, metric))
      return std::nullopt;
  }
  return remainder_of(tree, row, metric);
}

// A total or a self value as people see it: time over ranks is the mean of the ranks that entered.
inline std::optional<double> as_shown(const RegionTree& tree, std::size_t row, Column column,
                                      std::optional<double> value) {
  if (!value || column != time_metric || !is_reduced(tree)) return value;
  return *value / contributors_of(tree, row, time_metric);
}

inline bool is_shown_for_a_rank(const RegionTree& tree, std::size_t metric) noexcept {
  const Metric& own = tree.metrics[metric];
  return is_reduced(tree) && own.scope != EventScope::node && !own.instant && !own.derived;
}

inline std::optional<double> shown_of(const RegionTree& tree, std::size_t row, Column column) {
  return as_shown(tree, row, column, total_of(tree, row, column));
}

// A total or a self value of one rank: the mean of those that have it. An event of the node is the
// whole job's.
inline std::optional<double> for_a_rank(const RegionTree& tree, std::size_t row, std::size_t metric,
                                        std::optional<double> value) {
  if (!value || !is_shown_for_a_rank(tree, metric)) return value;
  return *value / contributors_of(tree, row, metric);
}

// What `compare` uses. A partial count would pass for a change.
inline std::optional<double> comparable_of(const RegionTree& tree, std::size_t row, Column column) {
  return is_partial(tree, row, column) ? std::nullopt : shown_of(tree, row, column);
}

// What a ratio or a formula is given. Time is the slowest thread's or rank's, so that a rate is
// that of all together.
inline std::optional<double> input_of(const RegionTree& tree, std::size_t row, std::size_t metric) {
  const std::optional<Statistic>& value = tree.rows[row].statistics[metric];
  if (!value) return std::nullopt;
  if (metric == time_metric) return value->max;
  if (tree.metrics[metric].scope != EventScope::thread && !tree.metrics[metric].instant) {
    if (may_lack_time(tree, row, metric)) return std::nullopt;
    // Only the profiler's own thread reads such an event, so its visits must cover the slowest's.
    const std::optional<Statistic>& time = tree.rows[row].statistics[time_metric];
    const auto imbalance = total_of(tree, row, Extra::thread_imbalance);
    const bool slowest = !is_reduced(tree) && time && time->max_at == value->max_at;
    // The imbalance of a team region is of CPU time, and its threads' visits are equally long.
    if (!slowest && imbalance > 1.05 && !team_cpu_of(tree, row)) return std::nullopt;
  }
  return comparable_of(tree, row, metric);
}

// `values` must not be empty. Of two in the middle, it gives the larger.
inline double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

inline std::optional<double> per_call(std::optional<double> total, std::optional<double> calls) {
  return total && calls && *calls > 0 ? std::optional{*total / *calls} : std::nullopt;
}

}  // namespace papiary::detail
