#pragma once

// Whether every event of a multiplexed run has had a counter.

#include <cstddef>

#include "papiary/detail/clock.hpp"
#include "papiary/papi/detail/sets/thread_sets.hpp"

namespace papiary::detail {

// The clock by which multiplexed events take their turns.
inline long long turn_clock(const Recipe& recipe) noexcept {
  return nanoseconds_of(recipe.counts_own_thread() ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC);
}

// Found by trying. PAPI's number of counters adds the fixed ones, and ignores SMT and the watchdog.
inline bool fits_without_turns(const Call& call, Recipe recipe) {
  recipe.multiplex = Multiplex::off;
  try {
    const Handle trial{call, recipe};
    return true;
  } catch (const PapiError&) {
    return false;
  }
}

// PAPI gives 0 for an event that never had its turn, and no sign of it. Its own multiplexing runs
// one event at a time, and makes up values for the rest.
inline void require_every_turn(const Site& site, const Recipe& recipe, const long long* values,
                               long long elapsed) {
  const Call call{site};
  const bool software = recipe.multiplex == Multiplex::software;
  const std::size_t size = recipe.events.size();
  const long long needed =
      static_cast<long long>(size) * (software ? papi_timer(call).ns : longest_kernel_tick);
  if (size == 1 || elapsed >= needed) return;
  std::size_t doubtful = 0;
  while (!software && doubtful < size && values[doubtful] != 0) ++doubtful;
  if (doubtful == size || (!software && fits_without_turns(call, recipe))) return;
  call.fail(PapiErrc::run_too_short,
            {recipe.events[doubtful].name(), " may never have had its turn: the run took ",
             elapsed / 1000, " us, and multiplexing these events needs ", needed / 1000,
             " us. Measure for longer, or count fewer events"});
}

}  // namespace papiary::detail
