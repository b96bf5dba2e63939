#pragma once

// What the machine allows, asked of the kernel itself: PAPI reports most of these causes as
// "event does not exist" or "too many events".

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

// libpfm4's header has its own copy of these declarations, which it leaves out if it comes second.
#ifndef __PERFMON_PERF_EVENT_H__
#include <linux/perf_event.h>
#endif

#include <cerrno>
#include <string_view>

#include "papiary/detail/text.hpp"
#include "papiary/papi/detail/runtime/site.hpp"

namespace papiary::detail {

// Multiplexed events take turns at the kernel's ticks. In nanoseconds.
inline constexpr long long longest_kernel_tick = 10'000'000;

// A descriptor for an event of this thread's own code, or -1.
inline int open_perf_event(unsigned type, unsigned long long config, int group = -1,
                           bool started = false) noexcept {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = type;
  event.config = config;
  event.read_format = PERF_FORMAT_GROUP;
  event.disabled = !started;
  event.exclude_kernel = event.exclude_hv = 1;
  return static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, group, PERF_FLAG_FD_CLOEXEC));
}

inline bool lacks_pmu() noexcept {
  const int descriptor = open_perf_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
  if (descriptor >= 0) close(descriptor);
  return descriptor < 0 && (errno == ENOENT || errno == ENODEV || errno == EOPNOTSUPP);
}

// How many events the PMU takes at once, found by opening a group until the kernel refuses one.
// The kernel's check passes over events that are not started.
inline int hardware_counters(int group = -1, int most = 64) noexcept {
  const int added = open_perf_event(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, group, true);
  if (added < 0) return 0;
  const int further = most > 1 ? hardware_counters(group < 0 ? added : group, most - 1) : 0;
  const int refusal = errno;
  close(added);
  errno = refusal;
  return 1 + further;
}

inline bool lacks_descriptors(int wanted) noexcept {
  const int descriptor = open("/", O_PATH | O_CLOEXEC);
  if (descriptor < 0) return errno == EMFILE || errno == ENFILE;
  const bool lacking = wanted > 1 && lacks_descriptors(wanted - 1);
  close(descriptor);
  return lacking;
}

// In each of these, `subject` is what could not be had: an event, an option or a component.

[[noreturn]] inline void fail_no_pmu(const Site& site, std::string_view subject) {
  site.fail(PapiErrc::no_counters,
            {subject,
             " needs a PMU, and this machine has no hardware counters, like most virtual machines. "
             "Count software events such as perf::TASK-CLOCK and perf::PAGE-FAULTS, or give the "
             "guest a virtual PMU"});
}

[[noreturn]] inline void fail_no_descriptors(const Site& site, std::string_view subject) {
  site.fail(PapiErrc::no_descriptors,
            {"no file descriptors are left for ", subject,
             ". Each event takes one on each thread: raise the limit with `ulimit -n`"});
}

// Throws if perf_event_open is refused whatever its arguments. The kernel itself answers unknown
// flags with EINVAL before it checks any right, so another answer is a filter's.
inline void require_perf_event_open(const Site& site, std::string_view subject) {
  constexpr int get_seccomp = 21;  // PR_GET_SECCOMP, whose header brings hundreds of macros.
  if (syscall(SYS_prctl, get_seccomp, 0, 0, 0, 0) <= 0) return;
  const int before = errno;
  perf_event_attr event{};
  syscall(SYS_perf_event_open, &event, 0, -1, -1, ~0UL);
  const int answer = errno;
  errno = before;
  if (answer == EINVAL) return;
  site.fail(PapiErrc::permission,
            {subject, " cannot be had: the container's seccomp filter refuses perf_event_open (",
             std::strerror(answer),
             "). Start the container with `--cap-add PERFMON`, with a seccomp profile that allows "
             "that call, or with `--security-opt seccomp=unconfined`"});
}

[[noreturn]] inline void fail_not_permitted(const Site& site, std::string_view subject) {
  require_perf_event_open(site, subject);
  char level[16] = "unknown";
  const int file = open("/proc/sys/kernel/perf_event_paranoid", O_RDONLY | O_CLOEXEC);
  if (file >= 0) {
    const ssize_t size = read(file, level, sizeof level - 1);
    if (size > 0) level[size] = '\0';
    close(file);
  }
  site.fail(PapiErrc::permission,
            {"permission denied for ", subject, ": perf_event_paranoid is ", trimmed(level),
             ". Lower it with `sysctl kernel.perf_event_paranoid=N`: 2 allows your own code, 1 the "
             "kernel domain, 0 whole CPUs"});
}

}  // namespace papiary::detail
