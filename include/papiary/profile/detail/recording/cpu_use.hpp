#pragma once

#include <pthread.h>

#include <algorithm>
#include <ctime>

#include "papiary/detail/clock.hpp"

namespace papiary::detail {

// The CPU time that a log's threads have used since the profiler was made or reset.
class CpuUse {
 public:
  // The calling thread takes the log. The thread's CPU time so far counts too, up to the profiler's
  // age: the rest must have been used before the profiler was made.
  void begin(long long profiler_age) noexcept {
    occupied_ = pthread_getcpuclockid(pthread_self(), &clock_) == 0;
    if (occupied_) zero_ = std::max(0LL, nanoseconds_of(clock_) - profiler_age);
  }

  void end() noexcept {
    constexpr long long to_exit = 200'000;  // Ample for what the thread still has to do.
    earlier_ = nanoseconds() + to_exit;
    occupied_ = false;
  }

  void reset() noexcept {
    earlier_ = 0;
    if (is_live()) zero_ = nanoseconds_of(clock_);
  }

  [[nodiscard]] long long nanoseconds() const noexcept {
    return earlier_ + (is_live() ? nanoseconds_of(clock_) - zero_ : 0);
  }

 private:
  // A forked child does not have its parent's threads.
  [[nodiscard]] bool is_live() const noexcept {
    return occupied_ && clock_getres(clock_, nullptr) == 0;
  }

  bool occupied_ = false;
  clockid_t clock_{};
  long long zero_ = 0;
  long long earlier_ = 0;
};

}  // namespace papiary::detail
