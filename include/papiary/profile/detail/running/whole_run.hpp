#pragma once

// The process's profiler, from profile_program or profile_job until its one report.

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <source_location>
#include <string_view>
#include <utility>

#include "papiary/papi/detail/runtime/process.hpp"
#include "papiary/profile/detail/running/destinations.hpp"
#include "papiary/profile/profiler.hpp"

namespace papiary::detail {

// Calls `step`. Whatever `step` throws becomes a message.
template <class Step>
bool survive(std::string_view what, Step step) noexcept {
  try {
    step();
    return true;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "papiary: %.*s: %s\n", static_cast<int>(what.size()), what.data(),
                 error.what());
    return false;
  }
}

// Never destroyed, so that the destructors of statics and other threads may go on marking regions.
class WholeRun {
 public:
  // Only a run that `speaks` prints which events cannot be counted, so that a job prints that once.
  WholeRun(Destinations destinations, const ProfilerOptions& options, bool speaks,
           std::source_location where)
      : destinations_{std::move(destinations)}, profiler_{make_profiler(options, speaks, where)} {}

  [[nodiscard]] bool is_inherited() const noexcept { return process_ != getpid(); }
  [[nodiscard]] const Destinations& destinations() const noexcept { return destinations_; }
  [[nodiscard]] Report report() const { return profiler_.report_so_far(); }

  // Who is to write the report.
  enum class Reporter { exit, finalize, nobody };
  std::atomic<Reporter> reporter{Reporter::exit};

 private:
  static Profiler make_profiler(ProfilerOptions options, bool speaks, std::source_location where) {
    options.skip_unavailable = true;
    Profiler profiler = Profiler::disabled();
    if (!survive("only time is measured",
                 [&] { profiler = Profiler::from_environment(options, where); })) {
      profiler = Profiler{where};
    }
    if (speaks) {
      for (const Problem& problem : profiler.report().problems()) tell_user({problem.message});
    }
    profiler.reset();  // Starting the counters is no part of the run.
    return profiler;
  }

  const pid_t process_ = getpid();
  Destinations destinations_;
  Profiler profiler_;
  AnnotationGuard collecting_ = profiler_.collect_annotations();
  Region outside_ = profiler_.region(outside_name);
};

// In a forked child, this may be the parent's run.
inline WholeRun*& whole_run(const Lock& /*held*/) noexcept {
  struct Current {
    WholeRun* run = nullptr;
  };
  return process_wide<Current>("whole run", this_papi).run;
}

inline WholeRun* own_whole_run() noexcept {
  const Lock lock;
  WholeRun* const run = whole_run(lock);
  return run != nullptr && !run->is_inherited() ? run : nullptr;
}

inline void report_at_exit() noexcept {
  WholeRun* const run = own_whole_run();
  if (run == nullptr) return;
  const WholeRun::Reporter reporter = run->reporter.exchange(WholeRun::Reporter::nobody);
  survive("there is no report", [&] {
    if (reporter == WholeRun::Reporter::exit) run->destinations().write(run->report());
    if (reporter == WholeRun::Reporter::finalize) {
      tell_user({"there is no report, because this rank exits without MPI_Finalize"});
    }
  });
}

inline WholeRun& start_whole_run(const Lock& held, Destinations destinations,
                                 const ProfilerOptions& options, bool speaks,
                                 std::source_location where) {
  whole_run(held) = new WholeRun{std::move(destinations), options, speaks, where};
  std::atexit(report_at_exit);
  return *whole_run(held);
}

}  // namespace papiary::detail
