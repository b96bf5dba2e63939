#pragma once

// Stops a set of the CPU whose counters the kernel has given to somebody else.
//
// The descriptor of such a group reads as empty. PAPI_stop reads it, gives up, and leaves the set
// running, which blocks the thread's counters for good. PAPI has no other way to stop a set, and
// does not tell its descriptors. So the descriptor is found, and replaced by one that PAPI can
// read.

#include <fcntl.h>
#include <papi.h>
#include <unistd.h>

#include <cerrno>
#include <new>

#include "papiary/papi/detail/runtime/perf_descriptors.hpp"
#include "papiary/papi/detail/runtime/process.hpp"

namespace papiary::detail {

inline bool is_evicted_group(int descriptor) noexcept {
  char text[32] = {};
  return perf_id_of(descriptor) != 0 && read(descriptor, text, sizeof text) == 0;
}

// Swaps in a descriptor that fails in another way, and sees whether the set notices. A set of
// another thread that reads it meanwhile only fails, as it would anyway.
inline bool belongs_to(int set, int descriptor, long long* values) noexcept {
  const int flags = fcntl(descriptor, F_GETFD) == FD_CLOEXEC ? O_CLOEXEC : 0;
  const int saved = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
  const int unreadable = open("/", O_PATH | O_CLOEXEC);
  bool noticed = false;
  if (saved >= 0 && dup3(unreadable, descriptor, O_CLOEXEC) >= 0) {
    errno = 0;
    noticed = PAPI_read(set, values) == PAPI_ESYS && errno == EBADF;
    dup3(saved, descriptor, flags);
  }
  close(unreadable);
  close(saved);
  return noticed;
}

// PAPI wants a group of as many events as it opened, which a preset hides. So the stand-in grows by
// one event at a time.
inline bool stop_with_stand_in(int set, int descriptor, int group = -1, int room = 64) noexcept {
  const int added = open_perf_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, group);
  if (added < 0) return false;
  if (group < 0) dup3(added, descriptor, O_CLOEXEC);
  const bool stopped = PAPI_stop(set, nullptr) == PAPI_OK ||
                       (room > 1 && stop_with_stand_in(set, descriptor, descriptor, room - 1));
  close(added);
  return stopped;
}

// `values` has room for the set's events.
inline bool force_stop(const Lock& /*held*/, int set, long long* values) noexcept try {
  for (const int descriptor : numbered_entries("/proc/self/fd")) {
    if (is_evicted_group(descriptor) && belongs_to(set, descriptor, values)) {
      return stop_with_stand_in(set, descriptor);
    }
  }
  return false;
} catch (const std::bad_alloc&) {
  return false;
}

}  // namespace papiary::detail
