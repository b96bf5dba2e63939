#pragma once

// What this machine can do, as preconditions. Each asks PAPI's C interface in a child, so that it
// neither trusts papiary nor starts PAPI in the test.

#include <papi.h>
#include <sched.h>

#include <boost/test/unit_test.hpp>
#include <fstream>
#include <iostream>

#include "support/process.hpp"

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

inline bool has_perf_event() { return opens("perf::PAGE-FAULTS"); }
inline bool has_pmu() { return opens("PAPI_TOT_INS"); }
inline bool has_sde() { return PAPI_get_component_index("sde") >= 0; }

inline auto needs(bool (*present)(), const char* reason) {
  return boost::unit_test::precondition([=](boost::unit_test::test_unit_id /*unit*/) {
    if (present()) return true;
    std::cout << "SKIPPED: " << reason << '\n';
    return false;
  });
}

inline auto needs_perf_event() { return needs(has_perf_event, "PAPI has disabled perf_event"); }
inline auto needs_pmu() { return needs(has_pmu, "no PMU"); }

inline auto needs_sde() {
  return needs([] { return papi_says(has_sde); }, "this PAPI has no sde component");
}

inline auto needs_missing_pmu() {
  return needs([] { return has_perf_event() && !has_pmu(); },
               "it is for a machine that has software events only");
}

inline auto needs_kernel_domain() {
  return needs([] { return opens("perf::PAGE-FAULTS:k=1"); }, "the kernel domain is not allowed");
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
