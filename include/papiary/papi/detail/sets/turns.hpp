#pragma once

// How long multiplexed events need until each has had a counter.

#include "papiary/detail/clock.hpp"
#include "papiary/papi/detail/runtime/signals.hpp"
#include "papiary/papi/detail/sets/recipe.hpp"

namespace papiary::detail {

// In nanoseconds, at the most.
inline long long round_of_turns(const Lock& held, const Recipe& recipe) noexcept {
  const bool software = recipe.multiplex == Multiplex::software;
  return std::ssize(recipe.events) * (software ? papi_timer(held).ns : longest_kernel_tick);
}

// `Multiplex::software` runs one event at a time, and makes up values for those that never had
// their turn. So a run has no right values until its thread has run for a whole round.
class FirstRound {
 public:
  // For a run that starts now.
  void start(const Lock& held, const Recipe& recipe) noexcept {
    lasts_ = recipe.multiplex == Multiplex::software && recipe.events.size() > 1;
    if (lasts_) ends_ = nanoseconds_of(CLOCK_THREAD_CPUTIME_ID) + round_of_turns(held, recipe);
  }

  bool lasts() noexcept {
    return lasts_ = lasts_ && nanoseconds_of(CLOCK_THREAD_CPUTIME_ID) < ends_;
  }

 private:
  bool lasts_ = false;
  long long ends_ = 0;
};

}  // namespace papiary::detail
