#pragma once

#include <algorithm>
#include <ctime>

#include "link/connection.hpp"

namespace command {

// Does a task so seldom that it takes a thousandth of a CPU, and yet often early in a run.
class Pace {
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
