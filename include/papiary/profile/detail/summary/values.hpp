#pragma once

// The one number that stands for a statistic, and whether it is whole.

#include <cstddef>
#include <optional>

#include "papiary/profile/report.hpp"

namespace papiary::detail {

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

// As people are shown it: the total, but for the time of ranks their mean.
inline std::optional<double> shown_value(const ReportData& data, std::size_t row,
                                         std::size_t metric) {
  const std::optional<double> total = total_of(data, row, metric);
  if (!total || metric != time_metric || !is_reduced(data)) return total;
  return *total / contributors_of(data, row, metric);
}

}  // namespace papiary::detail
