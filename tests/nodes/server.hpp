#pragma once

// What the tests on the simulated servers share.

#include <dlfcn.h>

#include <string>
#include <vector>

#include "profile/helpers.hpp"

namespace papiary::test {

/// Makes each running event count: see fake_perf.cpp.
inline void work(long long amount) {
  reinterpret_cast<void (*)(long long)>(dlsym(RTLD_DEFAULT, "simulate_work"))(amount);
}

/// The report, with its ratios, of a region "loop" that has 1000 units of work.
inline Report report_of_loop(const Profiler& profiler) {
  {
    const Region region = profiler.region("loop");
    work(1000);
  }
  return derive(profiler.report());
}

/// The bytes or joules behind a rate of that report.
inline double amount_of(const Report& report, const char* rate) {
  return found(report, {"loop"}, rate).mean() * found(report, {"loop"}, "time").max;
}

}  // namespace papiary::test
