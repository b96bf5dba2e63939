#pragma once

// Divides a run among its regions, so that the parts add up.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "papiary/profile/detail/summary/values.hpp"

namespace papiary::detail {

// A region is charged with its total, or with what those inside it are if that is more: they may
// have run side by side, or it may still be open.
struct Charges {
  Charges(const ReportData& data, std::size_t metric)
      : of(data.regions.size()), own(data.regions.size()) {
    for (std::size_t row = of.size(); row-- > 0;) {
      for (std::size_t child = row + 1; child < data.ends[row]; child = data.ends[child]) {
        of[row] += of[child];
      }
      const double total = total_of(data, row, metric).value_or(0);
      own[row] = std::isfinite(total) && total > of[row] ? total - of[row] : 0;
      of[row] += own[row];
      if (data.regions[row].depth == 0) sum += of[row];
    }
  }

  std::vector<double> of;   // By row.
  std::vector<double> own;  // The same, less those inside.
  double sum = 0;           // Of the regions at the top.
};

// Of time, summed over ranks.
struct Shares : Charges {
  explicit Shares(const ReportData& data) : Charges{data, time_metric}, whole{sum} {
    if (!data.run.time || !(data.run.time->sum >= sum)) return;
    for (std::size_t row = 0; row < of.size(); row = data.ends[row]) {
      if (data.regions[row].name == backdrop_name) return;
    }
    whole = data.run.time->sum;
    outside = whole - sum;
  }

  [[nodiscard]] double share(double time) const noexcept { return whole > 0 ? time / whole : 0; }

  // The run. It is the regions' sum if that is more, or has a backdrop, or the run is unknown.
  double whole;
  std::optional<double> outside;  // What no region has, unless the backdrop has measured that.
};

// The positions of the `top` largest, or for 0 of all, from the largest on. Equal ones keep their
// order.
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
