#pragma once

// How a set of the CPU counts while another, which it cannot share, holds the thread's counters.

#include <papi.h>

#include <memory>

#include "papiary/papi/detail/sets/run_failures.hpp"

namespace papiary::detail {

// A direct handle for one run, ready for its launch. The kernel serves pinned groups in the order
// in which they were opened, so only a new one is sure not to take the counters of another.
inline std::shared_ptr<Handle> standing_aside(const Call& call, Recipe recipe) {
  recipe.stands_aside = true;
  try {
    auto direct = std::make_shared<Handle>(call, recipe);
    if (const int status = direct->open_here(call)) fail_to_start(call, recipe, status);
    return direct;
  } catch (const PapiError& error) {
    if (error.code() != PapiErrc::too_many_events) throw;
    const RunningSet* const holder = ThreadSets::of_this_thread(call).holder(cpu_component);
    fail_crowded(call, holder ? holder->description() : "a set that was started outside papiary");
  }
}

// The handle to launch after the start of the recipe's own has failed. Throws if there is none.
inline std::shared_ptr<Handle> after_refusal(const Call& call, const Recipe& recipe, int status) {
  if (status != PAPI_EISRUN || recipe.needs_papi()) fail_to_start(call, recipe, status);
  return standing_aside(call, recipe);
}

}  // namespace papiary::detail
