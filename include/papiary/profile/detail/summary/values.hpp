#pragma once

// The one number that stands for a statistic.

#include <cstddef>
#include <optional>

#include "papiary/profile/report.hpp"

namespace papiary::detail {

// As people are shown it: the total, but for the time of ranks their mean.
inline std::optional<double> shown_value(const ReportData& data, std::size_t row,
                                         std::size_t metric) {
  const std::optional<double> total = total_of(data, row, metric);
  if (!total || metric != time_metric || !is_reduced(data)) return total;
  return *total / contributors_of(data, row, metric);
}

}  // namespace papiary::detail
