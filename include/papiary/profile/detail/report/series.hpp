#pragma once

// A region's time over its visits, or over ranks, in a bounded number of buckets.

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <utility>
#include <vector>

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

// Each bucket has `width` neighbouring places, which are visits or ranks and count from 0. The
// width is the least power of 2 that fits the last place, so the order of merging changes no
// bucket.
struct Series {
  struct Bucket {
    double count = 0;  // The visits or ranks in it.
    double sum = 0;    // Their seconds.

    [[nodiscard]] double mean() const noexcept { return sum / count; }
    bool operator==(const Bucket&) const = default;
  };

  long long first = 0;  // The first bucket's first place, which is a multiple of the width.
  long long width = 1;
  std::vector<Bucket> buckets{};

  [[nodiscard]] long long start_of(std::size_t bucket) const noexcept {
    return first + static_cast<long long>(bucket) * width;
  }

  // Afterwards `most` buckets reach from place 0 to the last place.
  void add(const Series& other, long long most) {
    if (other.buckets.empty()) return;
    long long wanted = std::max(width, other.width);
    while (other.start_of(other.buckets.size() - 1) / wanted >= most) wanted *= 2;
    if (wanted != width) add_buckets(std::exchange(*this, {0, wanted}));
    add_buckets(other);
  }

  bool operator==(const Series&) const = default;

 private:
  // The other's buckets are at most as wide.
  void add_buckets(const Series& other) {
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
};

// The builder, `reduce`, the writers and `read_json` all work from this table.
struct SeriesKind {
  const char* name;
  long long most_buckets;
};

inline constexpr SeriesKind series_kinds[] = {{"time_by_visit", 32}, {"time_by_rank", 256}};
inline constexpr std::size_t series_count = std::size(series_kinds);
inline constexpr std::size_t by_visit = 0;
inline constexpr std::size_t by_rank = 1;

}  // namespace papiary::detail
