#pragma once

// Whether a region's visits grow longer over the run.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "papiary/profile/detail/report/values.hpp"

namespace papiary::detail {

struct Trend {
  double first = 0;  // The seconds of an early visit, and of a late one.
  double last = 0;
  double added = 0;         // The seconds that all visits took beyond as many early ones.
  bool lasts = false;       // Whether the last quarter of the visits is slower than the first half.
  std::size_t buckets = 0;  // How many of the series' first buckets it rests on.

  static constexpr std::size_t buckets_of_end = 3;

  [[nodiscard]] double factor() const noexcept { return last / first; }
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
  const auto median_in = [&](std::size_t first, std::size_t end) {
    std::vector<double> means;
    for (std::size_t i = first; i < end; ++i)
      means.push_back(std::max(0.0, buckets[i].mean()));  // Which is 0 for what is no number.
    return median_of(std::move(means));
  };
  constexpr std::size_t end = Trend::buckets_of_end;
  Trend trend{.first = median_in(0, end), .last = median_in(full - end, full), .buckets = full};
  trend.lasts = median_in(full - std::max(end, full / 4), full) >= 1.25 * median_in(0, full / 2);
  for (std::size_t i = 0; i < full; ++i)
    trend.added += buckets[i].sum - buckets[i].count * trend.first;
  return trend.first > 0 ? std::optional{trend} : std::nullopt;
}

// Empty unless the region's own work grows. A wait, in MPI or for a CPU, changes with what others
// do, so there must be more added time than waiting can explain.
inline std::optional<Trend> growth_of(const ReportData& data, std::size_t row) {
  const std::optional<Trend> trend = trend_of(data.regions, row);
  const std::optional<Statistic> useful = useful_time_of(data.regions, row);
  if (!trend || !useful || !trend->lasts || trend->factor() < 1.5) return std::nullopt;
  const double for_cpu = data.cpu_wait_time.value_or(Statistic{}).sum;
  const bool may_be_in_mpi = data.regions.mpi_inside[row] && trend->added > useful->sum;
  return trend->added > for_cpu && !may_be_in_mpi ? trend : std::nullopt;
}

}  // namespace papiary::detail
