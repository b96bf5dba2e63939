#pragma once

#include "papiary/papi/probe.hpp"

#include "papiary/papi/detail/names/domains.hpp"
#include "papiary/papi/detail/sets/thread_sets.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE Availability::Availability(const PapiError& error)
    : code_{error.code()}, reason_{detail::reason_of(error)} {}

PAPIARY_DETAIL_INLINE Availability probe(Name name) {
  try {
    const detail::Call call{"probe", name.where()};
    detail::Recipe recipe{name.where()};
    detail::add_named(call, recipe, name.text());
    detail::build(call, recipe);
    if (recipe.component == detail::cpu_component) {
      detail::require_countable_domain(call, detail::record_of(recipe.events[0]), recipe.domain);
    }
    return {};
  } catch (const PapiError& error) {
    return Availability{error};
  }
}

}  // namespace papiary
