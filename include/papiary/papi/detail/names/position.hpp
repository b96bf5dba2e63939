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

// The position of the event that `name` stands for; the number of events if there is none. Throws
// if it could be several.
inline std::size_t find_position(const Site& site, const std::vector<Event>& events,
                                 std::string_view name) {
  for (std::size_t i = 0; i < events.size(); ++i) {
    if (events[i].name() == name || record_of(events[i]).was_typed_as(name)) return i;
  }
  std::size_t position = events.size();
  for (std::size_t i = 0; i < events.size() && trimmed(name).size() <= max_name_size; ++i) {
    if (!names_event(name, events[i].name())) continue;
    if (position != events.size()) {
      site.fail(PapiErrc::no_event,
                {"\"", name, "\" could be several of the events here: ", listed(events)});
    }
    position = i;
  }
  return position;
}

// The same, but throws if there is none.
inline std::size_t position_of(const Site& site, const std::vector<Event>& events,
                               std::string_view name) {
  const std::size_t position = find_position(site, events, name);
  if (position < events.size()) return position;
  require_plain_name(site, trimmed(name));
  site.fail(PapiErrc::no_event, {"\"", name, "\" is none of the events here: ", listed(events)});
}

}  // namespace papiary::detail
