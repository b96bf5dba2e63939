#pragma once

// A node's total time after every so many visits. The differences are the buckets of its series.

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "papiary/profile/detail/report/series.hpp"

namespace papiary::detail {

// One thread writes, and others may copy meanwhile, as with `Totals`.
class Checkpoints {
 public:
  // Returns the number of visits at which the next one is due.
  [[gnu::noinline]] std::uint64_t add(std::uint64_t visits, long long nanoseconds) noexcept {
    std::uint64_t width = width_;
    times_[visits / width - 1].store(nanoseconds, std::memory_order_release);
    if (visits / width == times_.size()) {
      for (std::size_t i = 0; i < times_.size() / 2; ++i) times_[i] = times_[2 * i + 1].load();
      width_ = width *= 2;
    }
    return visits + width;
  }

  void clear() noexcept { width_ = 1; }

  void take(const Checkpoints& other) noexcept {
    width_ = other.width_.load();
    for (std::size_t i = 0; i < times_.size(); ++i) times_[i] = other.times_[i].load();
  }

  // The last bucket takes all up to `nanoseconds`, which is the total of the `visits`.
  void copy_to(Series& series, std::uint64_t visits, double nanoseconds) const {
    const std::uint64_t width = width_;
    series.width = static_cast<long long>(width);
    series.buckets.clear();
    double before = 0;
    for (std::size_t i = 0; i * width < visits && i < times_.size(); ++i) {
      const bool is_last = (i + 1) * width >= visits;
      const double after = is_last ? nanoseconds : static_cast<double>(times_[i]);
      series.buckets.push_back(
          {static_cast<double>(is_last ? visits - i * width : width), (after - before) / 1e9});
      before = after;
    }
  }

 private:
  std::atomic<std::uint64_t> width_{1};
  std::array<std::atomic<long long>, kind_of(SeriesOver::visits).most_buckets> times_{};
};

}  // namespace papiary::detail
