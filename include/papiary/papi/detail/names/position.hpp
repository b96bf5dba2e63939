#pragma once

// Finding an event in a list by a name as it was typed.

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/papi/detail/names/spelling.hpp"
#include "papiary/papi/event.hpp"

namespace papiary::detail {

inline std::string listed(std::span<const Event> events) {
  std::string names;
  for (const Event& event : events) add_to_list(names, ", ", event.name());
  return events.empty() ? "(none)" : names;
}

// The position of the event that `name` stands for.
inline std::size_t position_of(const Site& site, const std::vector<Event>& events,
                               std::string_view name) {
  for (std::size_t i = 0; i < events.size(); ++i) {
    if (events[i].name() == name) return i;
  }
  require_plain_name(site, trimmed(name));
  std::size_t position = 0;
  int matches = 0;
  for (std::size_t i = 0; i < events.size(); ++i) {
    if (names_event(name, events[i].name())) {
      position = i;
      ++matches;
    }
  }
  if (matches == 1) return position;
  site.fail(PapiErrc::no_event, {"\"", name, matches == 0 ? "\" is none" : "\" could be several",
                                 " of the events here: ", listed(events)});
}

}  // namespace papiary::detail
