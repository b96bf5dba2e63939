#pragma once

// The one number that stands for a statistic.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "papiary/papi/detail/names/spelling.hpp"
#include "papiary/profile/detail/summary/report_data.hpp"

namespace papiary::detail {

// Of the region at `row`. A process's own report is its one rank.
inline ThreadSpread spread_of(const ReportData& data, std::size_t row) {
  if (data.over == StatisticsOver::ranks)
    return data.spreads.empty() ? ThreadSpread{} : data.spreads[row];
  const std::optional<Statistic>& time = data.regions[row].statistics[time_metric];
  if (!time) return {};
  return {single(time->sum, 0), single(time->imbalance(), 0)};
}

inline std::optional<Statistic> longest_visit_of(const ReportData& data, std::size_t row) {
  return data.longest_visits.empty() ? std::nullopt : data.longest_visits[row];
}

inline bool is_derived(const ReportData& data, std::size_t metric) {
  return std::ranges::count(data.derived, data.metrics[metric].name) > 0;
}

inline bool is_reduced(const ReportData& data) noexcept {
  return data.over == StatisticsOver::ranks;
}

inline int contributors_of(const ReportData& data, std::size_t row, std::size_t metric) {
  return data.regions[row].statistics[metric].value_or(Statistic{}).contributors;
}

// Whether threads or ranks that were in the region should have counted the event, and did not.
inline bool lacks_some(const ReportData& data, std::size_t row, std::size_t metric) {
  const int contributors = contributors_of(data, row, metric);
  if (metric < first_event_metric || contributors >= contributors_of(data, row, time_metric) ||
      is_derived(data, metric)) {
    return false;
  }
  const Metric& event = data.metrics[metric];
  if (event.scope == EventScope::thread) return is_reduced(data) || !event.instant;
  return is_reduced(data) && event.scope == EventScope::process && contributors > 0;
}

// A region's value as one number. A process's time is that of its slowest thread.
inline std::optional<double> total_of(const ReportData& data, std::size_t row, std::size_t metric) {
  const std::optional<Statistic>& value = data.regions[row].statistics[metric];
  if (!value) return std::nullopt;
  if (metric == time_metric && data.over == StatisticsOver::threads) return value->max;
  return data.metrics[metric].instant ? value->mean() : value->sum;
}

inline std::optional<double> self_of(const ReportData& data, std::size_t row, std::size_t metric) {
  std::optional<double> self = total_of(data, row, metric);
  if (!self || data.metrics[metric].instant) return std::nullopt;
  if (metric == calls_metric) return self;
  for (std::size_t child = row + 1; child < data.ends[row]; child = data.ends[child]) {
    const std::optional<double> inside = total_of(data, child, metric);
    // The children of an open region have visits that it does not have yet.
    if (!inside || data.regions[row].open) return std::nullopt;
    if (lacks_some(data, row, metric) || lacks_some(data, child, metric)) return std::nullopt;
    *self -= *inside;
  }
  // Children that ran side by side, or estimates, can come to more than their parent.
  return data.metrics[metric].scope == EventScope::thread ? std::max(*self, 0.0) : *self;
}

inline bool is_mpi_call(std::string_view region) noexcept { return region.starts_with("MPI_"); }

// Unlike `Report::mpi_share`, it is 0 where there are no such regions.
inline std::optional<Statistic> mpi_share_of(const ReportData& data) {
  if (data.over == StatisticsOver::ranks) return data.run.mpi_share;
  if (!data.run.time || !(data.run.time->sum > 0)) return std::nullopt;
  double inside = 0;
  for (std::size_t row = 0; row < data.regions.size();) {
    const std::optional<double> time =
        is_mpi_call(data.regions[row].name) ? total_of(data, row, time_metric) : std::nullopt;
    inside += time.value_or(0);
    row = time ? data.ends[row] : row + 1;
  }
  return single(std::min(inside / data.run.time->sum, 1.0), 0);
}

// The metric that `name` stands for. Throws if that is ambiguous.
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

// As people are shown it: the total, but for the time of ranks their mean.
inline std::optional<double> shown_value(const ReportData& data, std::size_t row,
                                         std::size_t metric) {
  const std::optional<double> total = total_of(data, row, metric);
  if (!total || metric != time_metric || !is_reduced(data)) return total;
  return *total / contributors_of(data, row, metric);
}

}  // namespace papiary::detail
