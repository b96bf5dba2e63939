#pragma once

// All that the class `Profiler` holds, and all that entering a region needs at the call site.

#include <atomic>

#include "papiary/detail/marker.hpp"
#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

class ProfilerState;

// Points to a profiler's state until the profiler ends. A thread that reads the pointer under the
// lock may use the state until it releases the lock.
using StateSource = std::atomic<ProfilerState*>;

struct ProfilerMarker : Marker {
  StateSource state;
};

}  // namespace papiary::detail
