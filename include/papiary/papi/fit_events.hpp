#pragma once

/// @file
/// Which events can be counted together.

#include <initializer_list>
#include <source_location>
#include <string>
#include <vector>

#include "papiary/papi/event_set.hpp"
#include "papiary/papi/probe.hpp"

namespace papiary {

/// An event that cannot be counted here, even alone.
struct UnavailableEvent {
  std::string name;           ///< As it was given.
  Availability availability;  ///< Why not.
};

/// The answer of `fit_events`.
struct EventFit {
  std::vector<std::vector<Event>> sets;       ///< Each opens as one `EventSet`.
  std::vector<UnavailableEvent> unavailable;  ///< The rest.
};

/// Puts each event in the first set that it really opens in, so earlier names get the first set.
/// A name that comes twice counts once.
template <NameRange Names>
[[nodiscard]] EventFit fit_events(Names&& names,
                                  std::source_location where = std::source_location::current()) {
  EventFit fit;
  const auto joins = [&](std::vector<Event>& events, Event event) {
    try {
      EventSet{events, where}.add({event, where});
      events.push_back(event);
      return true;
    } catch (const PapiError& error) {
      if (error.code() == PapiErrc::conflict) return true;
      if (error.code() == PapiErrc::too_many_events) return false;
      if (error.code() == PapiErrc::mixed_components) return false;
      if (error.code() == PapiErrc::bad_combination) return false;
      throw;
    }
  };
  for (auto&& given : names) {
    const Name name{Name{given}.text(), where};
    const Availability availability = probe(name);
    // An event that needs another domain opens, and its set can still be given that domain.
    if (!availability && availability.code() != PapiErrc::invalid_domain) {
      fit.unavailable.push_back({std::string{name.text()}, availability});
      continue;
    }
    const Event event{name};
    auto set = fit.sets.begin();
    while (set != fit.sets.end() && !joins(*set, event)) ++set;
    if (set == fit.sets.end()) fit.sets.push_back({event});
  }
  return fit;
}

/// The same, for names in braces.
[[nodiscard]] inline EventFit fit_events(
    std::initializer_list<Name> names,
    std::source_location where = std::source_location::current()) {
  return fit_events<std::initializer_list<Name>&>(names, where);
}

}  // namespace papiary
