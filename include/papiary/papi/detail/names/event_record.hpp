#pragma once

#include <atomic>
#include <string>
#include <string_view>

#include "papiary/papi/event_traits.hpp"

namespace papiary::detail {

// What the difference between two readings of an event means.
enum class Kind {
  sum,        // What happened in between.
  level,      // Nothing: each reading stands alone, as a temperature does.
  unstated,   // One of the two. PAPI knows which, and its start zeroes only the sum.
  whole_run,  // Nothing: a reading describes the run so far, as a ratio or a maximum does.
};

// A way in which the program has written an event's name.
struct Spelling {
  std::string text;
  const Spelling* next;
};

// What is known about one event name. Records are never freed, so an Event is one pointer and
// outlives PAPI.
struct EventRecord {
  // Otherwise it is a preset, or from PAPI_USER_EVENTS_FILE.
  [[nodiscard]] bool is_native() const noexcept { return name.find("::") != std::string::npos; }

  // Whether the program has named the event by this very text. It needs no lock.
  [[nodiscard]] bool was_typed_as(std::string_view text) const noexcept {
    const Spelling* known = spellings.load(std::memory_order_acquire);
    while (known != nullptr && known->text != text) known = known->next;
    return known != nullptr;
  }

  // Fixed before the first Event points here.
  std::string name;
  int component = 0;
  DataType type = DataType::signed_integer;
  EventScope scope = EventScope::thread;
  Kind kind = Kind::sum;
  bool in_kernel = false;   // It, or a term of it, happens only there, as a context switch does.
  void* counter = nullptr;  // The value of a software-defined event that papiary registered.

  // Guarded by the lock.
  std::atomic<const Spelling*> spellings{nullptr};  // The newest comes first.
  bool described = false;
  bool rejected = false;  // libpfm4 cannot encode it.
  bool retired = false;   // A software-defined event whose counter has been destroyed.
};

}  // namespace papiary::detail
