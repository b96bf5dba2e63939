#pragma once

/// @file
/// How a profiler counts.

#include <optional>

#include "papiary/papi/settings.hpp"

namespace papiary {

/// How a `Profiler` counts.
struct ProfilerOptions {
  /// The domain of the CPU's events. If empty, the component's default when the profiler is made.
  std::optional<Domain> domain{};

  /// How the CPU's events take turns, if they do not fit the counters. A region that is too short
  /// for many turns then has no value for them: it needs 20 ms of CPU time for each event, over all
  /// its visits and threads. `Multiplex::software` works on one thread only. On an emulated PMU,
  /// with 12 events on 6 counters, estimates were within 15% for 300 ms in visits of 0.5 ms, and
  /// within 3% for one visit of 600 ms.
  Multiplex multiplex = Multiplex::off;

  /// Carry on without an event that cannot be counted, and list it in `Report::problems`.
  bool skip_unavailable = false;

  /// Take the cost of measuring out of each region's values, that of regions inside it included. No
  /// value becomes negative. A visit then takes four reads, and not two, to measure the look-up of
  /// its name. Without this, a region's time covers both of its reads, and its events about one.
  bool subtract_overhead = false;
};

}  // namespace papiary
