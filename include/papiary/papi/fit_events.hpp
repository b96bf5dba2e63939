#pragma once

/// @file
/// Which events can be counted together.

#include <initializer_list>
#include <source_location>
#include <string>
#include <vector>

#include "papiary/papi/detail/names/copied_names.hpp"
#include "papiary/papi/event_set.hpp"
#include "papiary/papi/probe.hpp"

namespace papiary {

/// The answer of `fit_events`.
struct EventFit {
  std::vector<std::vector<Event>> sets;       ///< Each opens as one `EventSet`.
  std::vector<UnavailableEvent> unavailable;  ///< The rest, which do not open even alone.
};

namespace detail {
EventFit fit_names(const std::vector<std::string>& names, std::source_location where);
}

/// Puts each event in the first set that it really opens in, so earlier names get the first set.
/// A name that comes twice counts once.
template <NameRange Names>
[[nodiscard]] EventFit fit_events(Names&& names,
                                  std::source_location where = std::source_location::current()) {
  return detail::fit_names(detail::copied_names(names), where);
}

/// The same, for names in braces.
[[nodiscard]] inline EventFit fit_events(
    std::initializer_list<Name> names,
    std::source_location where = std::source_location::current()) {
  return fit_events<std::initializer_list<Name>&>(names, where);
}

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/papi/fit_events.ipp"
#endif
