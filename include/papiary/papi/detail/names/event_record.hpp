#pragma once

#include <string>

#include "papiary/papi/event_traits.hpp"

namespace papiary::detail {

// What the difference between two readings of an event means.
enum class Kind {
  sum,        // What happened in between.
  level,      // Nothing: each reading stands alone, as a temperature does.
  unstated,   // One of the two. PAPI knows which, and its start zeroes only the sum.
  whole_run,  // Nothing: a reading describes the run so far, as a ratio or a maximum does.
};

// What is known about one event name. Records are never freed, so an Event is one pointer and
// outlives PAPI.
struct EventRecord {
  // Fixed before the first Event points here.
  std::string name;
  int component = 0;
  DataType type = DataType::signed_integer;
  EventScope scope = EventScope::thread;
  Kind kind = Kind::sum;
  void* counter = nullptr;  // The value of a software-defined event that papiary registered.

  // Guarded by the lock.
  bool described = false;
  bool rejected = false;  // libpfm4 cannot encode it.
  bool retired = false;   // A software-defined event whose counter has been destroyed.
};

}  // namespace papiary::detail
