#pragma once

#include "papiary/papi/fit_events.hpp"

namespace papiary::detail {

PAPIARY_DETAIL_INLINE EventFit fit_names(const std::vector<std::string>& names,
                                         std::source_location where) {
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
  for (const std::string& given : names) {
    const Name name{given, where};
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

}  // namespace papiary::detail
