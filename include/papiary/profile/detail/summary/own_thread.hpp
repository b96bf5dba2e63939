#pragma once

// Whether the process has run, waited for a CPU or slept, as far as the profiler's own thread
// shows.

#include <algorithm>
#include <string>

#include "papiary/profile/detail/recording/profiler_state.hpp"
#include "papiary/profile/detail/report/efficiencies.hpp"

namespace papiary::detail {

// `of_others` is the CPU time of the other threads. The process is not asleep while its own thread
// waits for those, and a sleep in an MPI call is that call's time.
inline void add_scheduled_times(ReportData& data, const Scheduled& own, double of_others) {
  const double run = max_of(data.run_time);
  const double asleep = std::max(0.0, run - own.awake() - of_others);
  data.sleep_time = single(std::max(0.0, asleep - mpi_time_of_run(data).value_or(0)), 0);
  // If the others do the work, nothing is known of their waiting.
  if (own.awake() < (run - asleep) / 2) return;
  data.running_time = single(std::min(own.running, run), 0);
  data.cpu_wait_time = single(std::min(own.waiting, run), 0);
}

// Threads that enter no region count if they have run for more than a helper of MPI's would.
inline Binding own_binding(const ReportData& data, const ThreadClocks& before,
                           const ThreadClocks& now) {
  const double notable = std::max(max_of(data.run_time) / 20, 0.01);
  Cpus cpus;
  int working = 0;
  for (const auto& [thread, nanoseconds] : now.threads()) {
    add_allowed_cpus(cpus, thread);
    if (static_cast<double>(nanoseconds - before.of(thread).value_or(0)) / 1e9 > notable) ++working;
  }
  return {std::string{fact_of(data, "host")}, text_of_cpus(cpus),
          std::max(working, data.regions.participants)};
}

// `cpu` is the seconds of the whole process in between.
inline void add_own_threads(ReportData& data, const ThreadsReading& before,
                            const ThreadsReading& now, double cpu) {
  const Scheduled own = now.own - before.own;
  add_scheduled_times(data, own, std::max(0.0, cpu - own.running));
  data.placement = Placement::of_one(own_binding(data, before.clocks, now.clocks), 0);
}

}  // namespace papiary::detail
