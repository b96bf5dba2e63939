#pragma once

#include <pthread.h>

#include <algorithm>
#include <ctime>
#include <optional>

#include "papiary/detail/clock.hpp"

namespace papiary::detail {

// The CPU time that a log's threads have used since the profiler was made or reset.
class CpuUse {
 public:
  // The calling thread takes the log. What it has used so far counts too, but at most the
  // profiler's age: the rest must have come before.
  void begin(long long profiler_age) noexcept {
    pthread_getcpuclockid(pthread_self(), &clock_.emplace());
    zero_ = std::max(0LL, nanoseconds_of(*clock_) - profiler_age);
  }

  void end() noexcept {
    constexpr long long to_exit = 200'000;  // Ample for what the thread still has to do.
    earlier_ = nanoseconds() + to_exit;
    clock_.reset();
  }

  void reset() noexcept {
    earlier_ = 0;
    if (is_live()) zero_ = nanoseconds_of(*clock_);
  }

  [[nodiscard]] long long nanoseconds() const noexcept {
    return earlier_ + (is_live() ? nanoseconds_of(*clock_) - zero_ : 0);
  }

 private:
  // A forked child does not have its parent's threads.
  [[nodiscard]] bool is_live() const noexcept {
    return clock_ && clock_getres(*clock_, nullptr) == 0;
  }

  std::optional<clockid_t> clock_;
  long long zero_ = 0;
  long long earlier_ = 0;
};

}  // namespace papiary::detail
