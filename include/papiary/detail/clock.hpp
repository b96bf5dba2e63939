#pragma once

#include <ctime>

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

// The clock must exist: this is in the path of every region, and checks nothing.
inline long long nanoseconds_of(clockid_t clock) noexcept {
  timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1'000'000'000LL + now.tv_nsec;
}

}  // namespace papiary::detail
