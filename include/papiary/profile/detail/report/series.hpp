#pragma once

// Joins series, in a bounded number of buckets.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "papiary/profile/region_result.hpp"

namespace papiary::detail {

struct SeriesKind {
  SeriesOver over;
  const char* name;  // In JSON and CSV.
  long long most_buckets;
};

// In the order of the enumerators.
inline constexpr SeriesKind series_kinds[] = {{SeriesOver::visits, "time_by_visit", 32},
                                              {SeriesOver::ranks, "time_by_rank", 256}};

constexpr const SeriesKind& kind_of(SeriesOver over) noexcept {
  return series_kinds[static_cast<std::size_t>(over)];
}

// What keeps a series from being joined or drawn; empty if nothing does.
inline std::string why_invalid(const Series& series, SeriesOver over) {
  const long long most = kind_of(over).most_buckets;
  if (series.width < 1 || series.width > 1LL << 53 ||
      !std::has_single_bit(static_cast<unsigned long long>(series.width)))
    return "must have a width that is a power of 2";
  if (series.first < 0 || series.first % series.width != 0)
    return "must start at a multiple of its width";
  const bool fits = series.first / series.width <= most - std::ssize(series.buckets);
  return fits ? "" : concat({"must fit in ", decimal(most), " buckets"});
}

// The other's buckets are at most as wide.
inline void add_buckets(Series& series, const Series& other) {
  auto& [first, width, buckets] = series;
  for (std::size_t i = 0; i < other.buckets.size(); ++i) {
    const long long start = other.start_of(i) / width * width;
    if (buckets.empty()) first = start;
    if (start < first) {
      buckets.insert(buckets.begin(), static_cast<std::size_t>((first - start) / width), {});
      first = start;
    }
    const auto at = static_cast<std::size_t>((start - first) / width);
    if (at >= buckets.size()) buckets.resize(at + 1);
    buckets[at].count += other.buckets[i].count;
    buckets[at].sum += other.buckets[i].sum;
  }
}

// The width becomes the least that fits the last visit or rank, so the order of joining changes no
// bucket.
inline void add_series(Series& series, SeriesOver over, const Series& other) {
  if (other.buckets.empty()) return;
  long long wanted = std::max(series.width, other.width);
  while (other.start_of(other.buckets.size() - 1) / wanted >= kind_of(over).most_buckets)
    wanted *= 2;
  if (wanted != series.width) add_buckets(series, std::exchange(series, {0, wanted}));
  add_buckets(series, other);
}

inline void add_series(RegionResult& region, SeriesOver over, const Series& other) {
  if (!other.buckets.empty()) add_series(region.series[over], over, other);
}

// The mean of the bucket that has this visit or rank; empty if none has it.
inline std::optional<double> mean_at(const Series& series, long long place) noexcept {
  const auto at = static_cast<std::size_t>((place - series.first) / series.width);
  if (place < series.first || at >= series.buckets.size() || !(series.buckets[at].count > 0))
    return std::nullopt;
  return series.buckets[at].mean();
}

}  // namespace papiary::detail
