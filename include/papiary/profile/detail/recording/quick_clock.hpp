#pragma once

// CLOCK_MONOTONIC for one thread, at a fraction of the cost of clock_gettime. Two calls of that
// would make a short message 40% slower.

#include <cstdint>

#include "papiary/detail/clock.hpp"
#include "papiary/papi/detail/runtime/files.hpp"

namespace papiary::detail {

// It counts on from a reading of the kernel's clock with the CPU's time stamp counter, and takes a
// new reading after about a millisecond. So it never strays from the kernel's clock, though it may
// step back by some nanoseconds.
class QuickClock {
 public:
  [[gnu::always_inline]] long long now() noexcept {
    if (!has_ticks_) return nanoseconds_of(CLOCK_MONOTONIC);
    const std::uint64_t passed = ticks() - ticks_then_;
    if (passed >= ticks_trusted_) [[unlikely]]
      return ask_kernel();
    return then_ + static_cast<long long>(passed * tick_length_ >> fraction_bits);
  }

 private:
  static constexpr long long span = 1 << 21;  // In ticks.
  static constexpr unsigned fraction_bits = 32;

  static std::uint64_t ticks() noexcept {
#ifdef __x86_64__
    std::uint32_t low = 0;
    std::uint32_t high = 0;
    __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
    return std::uint64_t{high} << 32U | low;
#else
    return 0;
#endif
  }

  // The kernel uses the counter only if that runs evenly, and in step on all cores.
  static bool kernel_counts_ticks() {
    static const bool does =
        start_of_file("/sys/devices/system/clocksource/clocksource0/current_clocksource") ==
        "tsc\n";
    return does && ticks() != 0;
  }

  [[gnu::noinline]] long long ask_kernel() noexcept {
    constexpr std::uint64_t if_undisturbed = 1000;
    const std::uint64_t before = ticks();
    const long long now = nanoseconds_of(CLOCK_MONOTONIC);
    const std::uint64_t took = ticks() - before;
    const auto passed = static_cast<long long>(before + took / 2 - ticks_then_);
    if (took > if_undisturbed || (passed >= 0 && passed < span)) return now;
    ticks_trusted_ = then_ != 0 && passed > 0 ? span : 0;
    if (ticks_trusted_ != 0) {
      const double nanoseconds = static_cast<double>(now - then_) / static_cast<double>(passed);
      tick_length_ = static_cast<std::uint64_t>(nanoseconds * (1ULL << fraction_bits));
    }
    ticks_then_ = before + took / 2;
    return then_ = now;
  }

  bool has_ticks_ = kernel_counts_ticks();
  std::uint64_t ticks_trusted_ = 0;  // 0 until two readings have given the length of a tick.
  std::uint64_t tick_length_ = 0;    // In nanoseconds, as a fixed-point number.
  std::uint64_t ticks_then_ = 0;
  long long then_ = 0;
};

}  // namespace papiary::detail
