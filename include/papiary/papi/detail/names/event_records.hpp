#pragma once

// The records of all events that the process has named.

#include <forward_list>
#include <string>
#include <string_view>

#include "papiary/papi/detail/names/event_record.hpp"
#include "papiary/papi/detail/runtime/process.hpp"

namespace papiary::detail {

inline std::forward_list<EventRecord>& event_records(const Lock& /*held*/) {
  return process_wide<std::forward_list<EventRecord>>("event records", this_papi);
}

inline EventRecord* find_record(const Lock& held, std::string_view name) {
  for (EventRecord& record : event_records(held)) {
    if (record.name == name) return &record;
  }
  return nullptr;
}

inline EventRecord& record_for(const Lock& held, std::string_view name) {
  if (EventRecord* const record = find_record(held, name)) return *record;
  return event_records(held).emplace_front(EventRecord{.name = std::string{name}});
}

}  // namespace papiary::detail
