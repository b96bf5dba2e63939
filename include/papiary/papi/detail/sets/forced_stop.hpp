#pragma once

// Stops a set of the CPU whose counters the kernel has given to somebody else.
//
// The descriptor of such a group reads as empty. PAPI_stop reads it, gives up, and leaves the set
// running, which blocks the thread's counters for good. PAPI has no other way to stop a set, and
// does not tell its descriptors. So the descriptor is found, and replaced by one that PAPI can
// read.

#include <dirent.h>
#include <fcntl.h>
#include <papi.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string_view>

#include "papiary/papi/detail/runtime/machine.hpp"
#include "papiary/papi/detail/runtime/process.hpp"

namespace papiary::detail {

inline bool is_evicted_group(int folder, const char* number) noexcept {
  char text[32] = {};
  return readlinkat(folder, number, text, sizeof text - 1) > 0 &&
         std::string_view{text} == "anon_inode:[perf_event]" &&
         read(std::atoi(number), text, sizeof text) == 0;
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
inline bool force_stop(const Lock& /*held*/, int set, long long* values) noexcept {
  DIR* const folder = opendir("/proc/self/fd");
  if (folder == nullptr) return false;
  int found = -1;
  for (const dirent* entry = nullptr; found < 0 && (entry = readdir(folder)) != nullptr;) {
    const int descriptor = std::atoi(entry->d_name);
    if (is_evicted_group(dirfd(folder), entry->d_name) && belongs_to(set, descriptor, values)) {
      found = descriptor;
    }
  }
  closedir(folder);
  return found >= 0 && stop_with_stand_in(set, found);
}

}  // namespace papiary::detail
