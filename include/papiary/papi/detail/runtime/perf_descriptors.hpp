#pragma once

// The descriptors of the counters that PAPI opens. PAPI does not tell their numbers, and leaves
// them open in every program that the process starts.

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

#include "papiary/papi/detail/runtime/files.hpp"
#include "papiary/papi/detail/runtime/machine.hpp"

namespace papiary::detail {

// The kernel numbers all counters in the order in which they are opened. 0 for any other file.
inline std::uint64_t perf_id_of(int descriptor) noexcept {
  std::uint64_t id = 0;
  return syscall(SYS_ioctl, descriptor, PERF_EVENT_IOC_ID, &id) == 0 ? id : 0;
}

// A point in time, which tells the counters that are opened later from the earlier ones.
struct PerfMoment {
  static PerfMoment now() noexcept {
    const int descriptor = open_perf_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
    if (descriptor < 0) return {};
    const PerfMoment moment{perf_id_of(descriptor), descriptor};
    close(descriptor);
    return moment;
  }

  std::uint64_t id = 0;  // 0 if no counter could be opened.
  int lowest_free = 0;   // The number that the next descriptor was to get.
};

// The descriptors of one of PAPI's sets.
class SetDescriptors {
 public:
  // Calls `open`, in which PAPI may open the set's `count` counters anew, and has those closed at
  // exec. The application's counters stay as they are, unless it opens one in that very moment.
  template <class Open>
  void close_at_exec(std::size_t count, Open open) {
    const PerfMoment before = count > 0 ? PerfMoment::now() : PerfMoment{};
    open();
    const int error = errno;
    if (before.id != 0) find_and_mark(before, count);
    errno = error;
  }

 private:
  // New counters take the numbers of the old ones, or the next free ones. Listing all descriptors
  // is slow in a process with many sockets, so it comes last.
  void find_and_mark(PerfMoment before, std::size_t count) noexcept try {
    const auto mark = [&](int descriptor) {
      return fcntl(descriptor, F_GETFD) == 0 && perf_id_of(descriptor) > before.id &&
             fcntl(descriptor, F_SETFD, FD_CLOEXEC) == 0;
    };
    std::erase_if(numbers_, [&](int old) { return !mark(old) && !is_older(old, before); });
    for (int next = before.lowest_free; numbers_.size() < count && mark(next); ++next) {
      numbers_.push_back(next);
    }
    if (numbers_.size() >= count) return;
    for (const int descriptor : numbered_entries("/proc/self/fd")) {
      if (mark(descriptor)) numbers_.push_back(descriptor);
    }
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the set still counts right.
  }

  static bool is_older(int descriptor, PerfMoment than) noexcept {
    const std::uint64_t id = perf_id_of(descriptor);
    return id != 0 && id < than.id;
  }

  std::vector<int> numbers_;
};

}  // namespace papiary::detail
