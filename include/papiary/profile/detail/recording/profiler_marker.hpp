#pragma once

// All that the class `Profiler` holds, and all that entering a region needs at the call site.

#include <atomic>

#include "papiary/detail/marker.hpp"
#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

class ProfilerState;

// Where a profiler's state is found while it lasts. Whoever finds it there under the lock may use
// it until the lock is released.
using StateSource = std::atomic<ProfilerState*>;

struct ProfilerMarker : Marker {
  StateSource state;
};

}  // namespace papiary::detail
