#pragma once

// All that a report is made of, beside the plan. The nodes are not copied.

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "papiary/profile/detail/recording/facts.hpp"
#include "papiary/profile/detail/recording/module_markers.hpp"
#include "papiary/profile/detail/recording/profiler_state.hpp"
#include "papiary/profile/detail/summary/mpi_time.hpp"

namespace papiary::detail {

// Which of a log's open visits count as if they had ended. The others are left out.
struct SoFar {
  OpenVisits read{};  // Those that the log's own thread has read, with their events.
  // Or else, by the clock alone, those that were entered in this span of the clock.
  long long from = 0;
  long long until = 0;
};

struct Snapshot {
  struct Log {
    const Node* root = nullptr;  // Null if a reset has left nothing to report.
    bool is_own_thread = false;  // The profiler's, which has the number 0.
    OmpNumber omp_number = 0;
    SoFar so_far{};
    bool may_change = false;  // Its thread runs on while the report is made.
    bool out_of_memory = false;
    Groups incomplete = 0;  // As `Meter::incomplete`.
    double cpu = 0;
    std::set<std::string> counting_problems{};
  };

  std::vector<Log> logs{};
  double cpu = 0;       // Of the process; 0 in a forked child.
  long long began = 0;  // The clock when the profiler was made or reset.
  long long now = 0;
  std::optional<ThreadsReading> threads_at_beginning{};
  std::optional<ThreadsReading> threads_now{};
  std::optional<Statistic> peak_memory;
  Texts labels;
  std::vector<Problem> problems;  // Beside those of the plan.
  RootLayout root_layout = RootLayout::beside;
  bool is_unfinished = false;  // The report is to say where the profiler's own thread is.

  [[nodiscard]] double seconds() const noexcept { return static_cast<double>(now - began) / 1e9; }
};

// Which open visits are to count as if they had ended.
struct Unended {
  const ThreadLog* own = nullptr;    // The calling thread's log, if its open visits count.
  std::optional<OpenVisits> read{};  // Those visits, if the thread could read them.
  bool of_all_threads = false;

  [[nodiscard]] SoFar in(const ThreadLog& log, const Snapshot& snapshot) const {
    if (&log == own && read) return {.read = *read};
    if (&log == own || of_all_threads) return {.from = snapshot.began, .until = snapshot.now};
    return {};
  }
};

// Those parts of a profiler's state that the lock guards.
inline Snapshot guarded_part_of(const ProfilerState& profiler, const Unended& unended) {
  const Lock lock;
  const ProfilerState::Guarded& state = profiler.guarded(lock);
  Snapshot snapshot;
  snapshot.began = state.began;
  snapshot.now = nanoseconds_of(CLOCK_MONOTONIC);
  snapshot.threads_at_beginning = state.threads_at_beginning;
  snapshot.threads_now = profiler.read_threads();
  snapshot.labels = state.labels;
  for (const auto& log : state.logs) {
    snapshot.logs.push_back({.root = log->record.is_forgotten ? nullptr : log->record.root,
                             .is_own_thread = log == state.logs.front(),
                             .omp_number = log->record.omp_number,
                             .so_far = unended.in(*log, snapshot),
                             .may_change = !log->is_mine() && log->process() == getpid(),
                             .out_of_memory = log->record.out_of_memory,
                             .incomplete = log->incomplete(),
                             .cpu = static_cast<double>(log->cpu(lock).nanoseconds()),
                             .counting_problems = log->counting_problems(lock)});
  }
  if (state.logs.front()->process() == getpid()) {
    snapshot.cpu = static_cast<double>(nanoseconds_of(CLOCK_PROCESS_CPUTIME_ID) -
                                       state.cpu_at_beginning - state.saver.nanoseconds());
  }
  return snapshot;
}

inline Snapshot snapshot_of(const ProfilerState& profiler, const Unended& unended = {}) {
  Snapshot snapshot = guarded_part_of(profiler, unended);
  snapshot.peak_memory = peak_memory_of("self");
  snapshot.is_unfinished = unended.of_all_threads;
  const auto add = [&](ProblemKind kind, const std::string& problem) {
    if (!problem.empty()) snapshot.problems.push_back(own_problem(kind, problem));
  };
  if (profiler.got_marked_regions) add(ProblemKind::mpi_time, unseen_mpi_calls());
  if (profiler.gets_marked_regions) add(ProblemKind::regions, unreached_modules());
  if (profiler.out_of_memory) add(ProblemKind::regions, "there was no memory to record a thread");
  return snapshot;
}

}  // namespace papiary::detail
