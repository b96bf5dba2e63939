#pragma once

// Limits the CPU time that the watcher spends on a repeated task.

#include <algorithm>
#include <ctime>

#include "link/connection.hpp"

namespace command {

// After each call, it pauses for 1000 times the task's CPU time. But no pause is longer than an
// eighth of the run so far, so that a short run is looked at often enough.
class RateLimit {
 public:
  template <class Task>
  void if_due(Task task) {
    constexpr Nanoseconds pause_for_each = 1000;
    if (now() < due_) return;
    const Nanoseconds before = papiary::detail::nanoseconds_of(CLOCK_THREAD_CPUTIME_ID);
    task();
    const Nanoseconds cost = papiary::detail::nanoseconds_of(CLOCK_THREAD_CPUTIME_ID) - before;
    due_ = now() + std::min(pause_for_each * cost, (now() - began_) / 8);
  }

 private:
  Nanoseconds began_ = now();
  Nanoseconds due_ = 0;
};

}  // namespace command
