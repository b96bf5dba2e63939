#pragma once

// Whether a region's visits grow longer over the run.

#include <algorithm>
#include <cstddef>
#include <optional>

#include "papiary/profile/detail/report/values.hpp"

namespace papiary::detail {

struct Trend {
  double first = 0;  // The seconds of an early visit, and of a late one.
  double last = 0;
  double added = 0;  // The seconds that all visits took beyond as many early ones.

  [[nodiscard]] double factor() const noexcept { return last / first; }
  [[nodiscard]] bool grows() const noexcept { return factor() >= 1.5 && added > 0; }
};

// Each end is the median of three buckets, so that one slow visit makes no trend. Only the buckets
// count that have as many visits as the first: later ones lack the ranks that made fewer visits.
inline std::optional<Trend> trend_of(const RegionTree& tree, std::size_t row) {
  constexpr std::size_t least_buckets = 8;
  const Series* const series = series_of(tree.rows[row], SeriesOver::visits);
  if (series == nullptr) return std::nullopt;
  const auto& buckets = series->buckets;
  std::size_t full = 0;
  while (full < buckets.size() && buckets[full].count == buckets.front().count) ++full;
  if (full < least_buckets) return std::nullopt;
  const auto median_from = [&](std::size_t i) {
    const double a = buckets[i].mean();
    const double b = buckets[i + 1].mean();
    return std::clamp(buckets[i + 2].mean(), std::min(a, b), std::max(a, b));
  };
  Trend trend{median_from(0), median_from(full - 3)};
  for (std::size_t i = 0; i < full; ++i)
    trend.added += buckets[i].sum - buckets[i].count * trend.first;
  return trend.first > 0 ? std::optional{trend} : std::nullopt;
}

}  // namespace papiary::detail
