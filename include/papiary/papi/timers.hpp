#pragma once

/// @file
/// PAPI's timers. They start PAPI if need be, and throw `PapiError` once it has been shut down.

#include <papi.h>

#include <chrono>
#include <source_location>
#include <span>

#include "papiary/papi/event_set.hpp"

namespace papiary {

/// Wall time, as a `std::chrono` clock (PAPI_get_real_nsec). It follows the system's clock.
struct RealClock {
  using duration = std::chrono::nanoseconds;              ///< Its tick.
  using rep = duration::rep;                              ///< The type of a number of ticks.
  using period = duration::period;                        ///< The length of a tick.
  using time_point = std::chrono::time_point<RealClock>;  ///< A reading.
  static constexpr bool is_steady = false;                ///< It can be set back.

  /// The time now.
  static time_point now(std::source_location where = std::source_location::current());
};

/// The CPU time of the calling thread, as a `std::chrono` clock (PAPI_get_virt_nsec).
struct VirtualClock {
  using duration = std::chrono::nanoseconds;                 ///< Its tick.
  using rep = duration::rep;                                 ///< The type of a number of ticks.
  using period = duration::period;                           ///< The length of a tick.
  using time_point = std::chrono::time_point<VirtualClock>;  ///< A reading, for this thread only.
  static constexpr bool is_steady = false;                   ///< It stands still in a sleep.

  /// The time that the thread has used.
  static time_point now(std::source_location where = std::source_location::current());
};

/// The CPU's time-stamp counter, which ticks at a fixed rate (PAPI_get_real_cyc).
long long real_cycles(std::source_location where = std::source_location::current());

/// The thread's CPU time, times `opt::clock_rate` (PAPI_get_virt_cyc). Throws `PapiError` where
/// PAPI does not know that rate.
long long virtual_cycles(std::source_location where = std::source_location::current());

/// Counts, and when they were read.
struct TimestampedCounts {
  Counts counts;         ///< As `EventSet::read` gives them.
  long long cycles = 0;  ///< `real_cycles()` just after.
};

/// Reads a running set into `values` as `EventSet::read` does, and returns `real_cycles()` of that
/// moment (PAPI_read_ts).
inline long long read_timestamped(const EventSet& set, std::span<long long> values,
                                  std::source_location where = std::source_location::current()) {
  set.read(values, where);
  return PAPI_get_real_cyc();
}

/// The same, as a value.
[[nodiscard]] inline TimestampedCounts read_timestamped(
    const EventSet& set, std::source_location where = std::source_location::current()) {
  return {set.read(where), PAPI_get_real_cyc()};
}

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/papi/timers.ipp"
#endif
