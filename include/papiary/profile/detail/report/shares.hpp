#pragma once

// Divides a run among its regions, so that the parts add up.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/report/values.hpp"

namespace papiary::detail {

// A region's weight is its remainder plus the weights of the regions inside. That is its total,
// unless regions inside ran side by side or the region is still open.
struct Weights {
  Weights(const RegionTree& tree, std::size_t metric)
      : of(tree.rows.size()), own(tree.rows.size()) {
    for (std::size_t row = of.size(); row-- > 0;) {
      const double remainder = remainder_of(tree, row, metric);
      of[row] = own[row] = std::isfinite(remainder) && remainder > 0 ? remainder : 0;
      for (std::size_t child = row + 1; child < tree.ends[row]; child = tree.ends[child]) {
        of[row] += of[child];
      }
      if (tree.rows[row].depth == 0) sum += of[row];
    }
  }

  std::vector<double> of;   // By row.
  std::vector<double> own;  // The remainders, by row.
  double sum = 0;           // Of the regions at the top.
};

// The weights of time, as parts of the run. Both are summed over ranks.
struct Shares : Weights {
  Shares(const RegionTree& tree, const std::optional<Statistic>& run_time)
      : Weights{tree, time_metric}, whole{sum} {
    const bool has_root = std::ranges::count(tree.rows, RegionKind::root, &RegionResult::kind) > 0;
    if (!run_time || !(run_time->sum >= sum) || has_root) return;
    whole = run_time->sum;
    outside = whole - sum;
    if (!may_overlap(tree, 0, tree.rows.size())) outside_time = *outside / run_time->contributors;
  }

  explicit Shares(const ReportData& data) : Shares{data.regions, data.run_time} {}

  [[nodiscard]] double share(double time) const noexcept { return whole > 0 ? time / whole : 0; }

  // Empty for a region in which no time was measured.
  [[nodiscard]] std::optional<double> of_row(const RegionTree& tree, std::size_t row) const {
    const bool known = of[row] > 0 || tree.rows[row].statistics[time_metric];
    return known ? std::optional{share(of[row])} : std::nullopt;
  }

  // The run's time. The regions' sum stands in if the sum is larger, if the run's time is unknown,
  // or if the tree has a root.
  double whole;
  std::optional<double> outside;       // The time in no region, unless a root has measured it.
  std::optional<double> outside_time;  // Its mean over ranks, if that can be known.
  static constexpr std::string_view outside_name = root_name(RootLayout::beside);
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
