#pragma once

// What this machine can do, as preconditions. Each asks the kernel, or PAPI's C interface in a
// child, so that it neither trusts papiary nor starts PAPI in the test.

#include <linux/perf_event.h>
#include <papi.h>
#include <sched.h>
#include <sys/syscall.h>

#include <boost/test/unit_test.hpp>
#include <fstream>
#include <iostream>

#include "support/process.hpp"
#include "support/unknown_cpu.hpp"

namespace papiary::test {

template <class Question>
bool papi_says(Question question) {
  return succeeded(fork_to([&] {
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT || !question()) _exit(1);
  }));
}

inline bool opens(const char* event) {
  return papi_says([&] {
    int set = PAPI_NULL;
    return PAPI_create_eventset(&set) == PAPI_OK && PAPI_add_named_event(set, event) == PAPI_OK;
  });
}

inline int paranoid_level() {
  int level = 0;
  std::ifstream{"/proc/sys/kernel/perf_event_paranoid"} >> level;
  return level;
}

inline bool kernel_opens(unsigned type, unsigned config, bool with_kernel = false) {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = type;
  event.config = config;
  event.exclude_kernel = !with_kernel;
  event.exclude_hv = 1;
  return close(static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, -1, 0))) == 0;
}

inline bool papi_counts() {
  static const bool answer = opens("perf::PAGE-FAULTS");
  return answer;
}

inline bool cpu_is_unknown() {
  static const bool answer =
      papi_says(libpfm4_lacks_cpu) && kernel_opens(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
  return answer;
}

inline bool has_perf_event() { return papi_counts() || cpu_is_unknown(); }
inline bool has_pmu() {
  return has_perf_event() && kernel_opens(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
}
inline bool has_sde() { return PAPI_get_component_index("sde") >= 0; }

inline auto needs(bool (*present)(), const char* reason) {
  return boost::unit_test::precondition([=](boost::unit_test::test_unit_id /*unit*/) {
    if (present()) return true;
    std::cout << "SKIPPED: " << reason << '\n';
    return false;
  });
}

inline auto needs_perf_event() { return needs(has_perf_event, "perf_event is not allowed"); }
inline auto needs_papi() { return needs(papi_counts, "PAPI has disabled perf_event"); }
inline auto needs_unknown_cpu() {
  return needs(cpu_is_unknown, "it is for a CPU that libpfm4 does not know");
}
inline auto needs_pmu() { return needs(has_pmu, "no PMU"); }

inline auto needs_sde() {
  return needs([] { return papi_says(has_sde); }, "this PAPI has no sde component");
}

inline auto needs_missing_pmu() {
  return needs([] { return has_perf_event() && !has_pmu(); },
               "it is for a machine that has software events only");
}

inline auto needs_kernel_domain() {
  return needs(
      [] {
        return has_perf_event() &&
               kernel_opens(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, true);
      },
      "the kernel domain is not allowed");
}

inline auto needs_whole_cpus() {
  return needs([] { return has_perf_event() && (geteuid() == 0 || paranoid_level() <= 0); },
               "counting a whole CPU is not allowed");
}

inline auto needs_restricted_users() {
  return needs([] { return has_perf_event() && paranoid_level() == 2; },
               "it is for a machine that counts, with perf_event_paranoid at 2");
}

inline auto needs_two_cpus() {
  return needs(
      [] {
        cpu_set_t allowed;
        sched_getaffinity(0, sizeof allowed, &allowed);
        return CPU_ISSET(0, &allowed) && CPU_ISSET(1, &allowed);
      },
      "it needs the CPUs 0 and 1");
}

}  // namespace papiary::test
