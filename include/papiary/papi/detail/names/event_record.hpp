#pragma once

#include <string>
#include <string_view>

#include "papiary/papi/detail/runtime/process.hpp"
#include "papiary/papi/event_traits.hpp"

namespace papiary::detail {

// What is known about one event name. Records are never freed, so an Event is one pointer and
// outlives PAPI.
struct EventRecord {
  explicit EventRecord(std::string_view spelt = {}, EventRecord* older = nullptr)
      : name{spelt}, next{older} {}

  // Fixed before the first Event points here.
  std::string name;
  int component = 0;
  DataType type = DataType::signed_integer;
  EventScope scope = EventScope::thread;
  bool instant = false;

  // Guarded by the lock.
  bool described = false;
  bool rejected = false;    // libpfm4 cannot encode it.
  bool retired = false;     // A software-defined event whose counter has been destroyed.
  void* counter = nullptr;  // The value of a software-defined event that papiary registered.
  EventRecord* next;
};

[[gnu::cold]] inline EventRecord* find_record(const Lock& /*held*/,
                                              std::string_view name) noexcept {
  EventRecord* record = process.events;
  while (record != nullptr && record->name != name) record = record->next;
  return record;
}

[[gnu::cold]] inline EventRecord& record_for(const Lock& held, std::string_view name) {
  if (EventRecord* const record = find_record(held, name)) return *record;
  process.events = new EventRecord{name, process.events};
  return *process.events;
}

}  // namespace papiary::detail
