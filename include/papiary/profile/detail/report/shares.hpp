#pragma once

// Divides a run among its regions, so that the parts add up.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "papiary/profile/detail/report/values.hpp"

namespace papiary::detail {

// A region's weight is its remainder plus the weights of the regions inside. That is its total,
// unless regions inside ran side by side or the region is still open.
struct Weights {
  Weights(const ReportData& data, std::size_t metric)
      : of(data.regions.size()), own(data.regions.size()) {
    for (std::size_t row = of.size(); row-- > 0;) {
      const double remainder = remainder_of(data, row, metric);
      of[row] = own[row] = std::isfinite(remainder) && remainder > 0 ? remainder : 0;
      for (std::size_t child = row + 1; child < data.ends[row]; child = data.ends[child]) {
        of[row] += of[child];
      }
      if (data.regions[row].depth == 0) sum += of[row];
    }
  }

  std::vector<double> of;   // By row.
  std::vector<double> own;  // The remainders, by row.
  double sum = 0;           // Of the regions at the top.
};

// The weights of time, as parts of the run. Both are summed over ranks.
struct Shares : Weights {
  explicit Shares(const ReportData& data) : Weights{data, time_metric}, whole{sum} {
    if (!data.run_time || !(data.run_time->sum >= sum)) return;
    for (std::size_t row = 0; row < of.size(); row = data.ends[row]) {
      const std::string& name = data.regions[row].name;
      if (name == outside_name || name == whole_run_name) return;
    }
    whole = data.run_time->sum;
    outside = whole - sum;
  }

  [[nodiscard]] double share(double time) const noexcept { return whole > 0 ? time / whole : 0; }

  // Empty for a region in which no time was measured.
  [[nodiscard]] std::optional<double> of_row(const ReportData& data, std::size_t row) const {
    const bool known = of[row] > 0 || data.regions[row].statistics[time_metric];
    return known ? std::optional{share(of[row])} : std::nullopt;
  }

  // The run's time. The regions' sum stands in if the sum is larger, if the run's time is unknown,
  // or if a region was open for the whole run.
  double whole;
  std::optional<double> outside;  // The time in no region, unless a row has measured it.
};

// The positions of the `top` largest values, largest first; of all values if `top` is 0. Equal
// values keep their order.
inline std::vector<std::size_t> ranked(const std::vector<double>& values, std::size_t top) {
  std::vector<std::size_t> order(values.size());
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return values[a] != values[b] ? values[a] > values[b] : a < b;
  });
  if (top != 0 && top < order.size()) order.resize(top);
  return order;
}

}  // namespace papiary::detail
