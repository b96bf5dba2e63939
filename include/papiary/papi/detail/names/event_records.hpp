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
  std::string own{name};
  EventRecord& record = event_records(held).emplace_front();
  record.name.swap(own);
  return record;
}

// Lets `Counts` find the event by this text without parsing it. A few spellings are enough for
// that.
inline void remember_spelling(const Lock& /*held*/, EventRecord& record, std::string_view typed) {
  constexpr int most = 16;
  int count = 0;
  for (const Spelling* known = record.spellings; known != nullptr; known = known->next) ++count;
  if (count == most || typed == record.name || record.was_typed_as(typed)) return;
  record.spellings = new Spelling{std::string{typed}, record.spellings};
}

}  // namespace papiary::detail
