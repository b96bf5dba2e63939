#pragma once

// From the threads' logs to a report.

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "papiary/profile/detail/recording/facts.hpp"
#include "papiary/profile/detail/recording/module_markers.hpp"
#include "papiary/profile/detail/recording/profiler_state.hpp"
#include "papiary/profile/detail/summary/mpi_time.hpp"
#include "papiary/profile/detail/summary/thread_summary.hpp"

namespace papiary::detail {

// A copy of those parts of a profiler's state that the lock guards.
struct Snapshot {
  struct Log {
    const ThreadLog* log;
    bool forgotten;
    double cpu;
    std::set<std::string> counting_problems;
    std::set<std::string> stray_ends;
  };

  std::map<int, std::vector<Log>> threads;  // By number.
  double cpu = 0;                           // Of the process; 0 in a forked child.
  long long began = 0;                      // The clock when the profiler was made or reset.
  long long now = 0;
  Texts labels;
  std::vector<Problem> problems;

  [[nodiscard]] double seconds() const noexcept { return static_cast<double>(now - began) / 1e9; }
};

// A thread of an outermost OpenMP team keeps OpenMP's number. The rest are numbered as they came.
inline Snapshot snapshot_of(const ProfilerState& profiler) {
  const Lock lock;
  const ProfilerState::Guarded& state = profiler.guarded(lock);
  Snapshot snapshot;
  snapshot.began = state.began;
  snapshot.now = nanoseconds_of(CLOCK_MONOTONIC);
  snapshot.labels = state.labels;
  snapshot.problems = state.problems;
  std::map<OmpNumber, int> numbers;
  for (const auto& log : state.logs) {
    const OmpNumber omp = log->notes(lock).omp_number;
    if (omp != 0 && omp < first_nested_number)
      snapshot.threads[numbers[omp] = static_cast<int>(omp)];
  }
  int next = 0;
  for (const auto& log : state.logs) {
    const ThreadNotes& notes = log->notes(lock);
    while (snapshot.threads.contains(next)) ++next;
    const int number =
        notes.omp_number == 0 ? next : numbers.try_emplace(notes.omp_number, next).first->second;
    snapshot.threads[number].push_back({log.get(), log->is_asked_to(lock, Requests::forget),
                                        static_cast<double>(notes.cpu.nanoseconds()),
                                        log->counting_problems(lock), notes.stray_ends});
  }
  if (state.logs.front()->process() == getpid()) {
    snapshot.cpu = static_cast<double>(nanoseconds_of(CLOCK_PROCESS_CPUTIME_ID) -
                                       state.cpu_at_beginning - state.saver.nanoseconds());
  }
  return snapshot;
}

// `unseen` is the CPU time of threads that entered no region. `between` is the CPU time of the
// other workers outside their regions, which may well have been spent waiting for work.
inline void note_uncounted_work(ReportBuilder& builder, double whole, double unseen,
                                double between) {
  const double noticeable = std::max(whole / 10, 1e6);
  if (whole <= 0 || builder.regions.size() == 1 || unseen + between <= noticeable) return;
  builder.regions.add(Caveat::unseen_workers);
  constexpr std::string_view remedy =
      "Use team_region around a parallel loop, or parent.region on each thread";
  if (unseen > noticeable) {
    builder.add(own_problem(ProblemKind::threads,
                            concat({"threads outside every region used over a tenth of the "
                                    "process's CPU time, and no region counts their work. ",
                                    remedy})));
  } else {
    builder.add_note(
        concat({"Workers used over a tenth of the process's CPU time outside every "
                "region. If they were not just waiting, no region counts that work. ",
                remedy}));
  }
}

// A multiplexed event has a counter for a few ticks of the kernel at a time.
inline void drop_poor_estimates(ReportBuilder& builder, const Plan& plan,
                                const std::vector<double>& turns) {
  constexpr long long milliseconds_for_each_event = 20;
  for (const Group& group : plan.groups) {
    const long long needed = static_cast<long long>(group.size) * milliseconds_for_each_event;
    bool dropped = false;
    for (std::size_t region = 1; group.multiplexed && region < turns.size(); ++region) {
      if (turns[region] >= static_cast<double>(needed) * 1e6) continue;
      dropped = builder.regions.drop(region, group.first_slot, group.size) || dropped;
    }
    if (!dropped) continue;
    builder.add(
        own_problem(ProblemKind::events,
                    concat({"regions with less than ", decimal(needed),
                            " ms of CPU time in all are too short to estimate multiplexed events, "
                            "and have no value for them. Count fewer events in each run"})));
  }
}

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

inline void add_position(ReportBuilder& builder, const ThreadSummary::Innermost& visit) {
  if (visit.depth == 0) return;
  Texts facts{{fact::position, builder.regions.path(visit.region)}};
  if (visit.nanoseconds)
    facts[fact::position_ms] = decimal(static_cast<long long>(*visit.nanoseconds / 1e6));
  builder.add_texts(facts, {});
}

inline Report summarise(const ProfilerState& profiler, const Unended& unended = {}) {
  const Plan& plan = profiler.plan;
  const Snapshot snapshot = snapshot_of(profiler);
  ReportBuilder builder{{.participants = snapshot.threads.rbegin()->first + 1,
                         .metrics = plan.metrics,
                         .caveats = plan.caveats}};
  builder.add_texts(plan.facts, snapshot.labels);
  builder.add_of_run(&ReportData::run_time, single(snapshot.seconds(), 0));
  builder.add_of_run(&ReportData::peak_memory, peak_memory_of_this_process());
  for (const std::string& note : plan.notes) builder.add_note(note);
  for (const Problem& problem : snapshot.problems) builder.add(problem);

  const std::string unseen_calls = profiler.got_marked_regions ? unseen_mpi_calls() : "";
  if (!unseen_calls.empty()) builder.add(own_problem(ProblemKind::mpi_time, unseen_calls));
  const bool sees_mpi = !has_problem(builder.problems(), ProblemKind::mpi_time);

  std::vector<double> turns;
  std::vector<std::size_t> without_events;
  double unseen = snapshot.cpu;
  double between = 0;
  MeasuringCosts dearest;  // Threads measure side by side, so the run waits for one of them.
  for (const auto& [number, logs] : snapshot.threads) {
    ThreadSummary thread{builder, plan, profiler.root_layout, number};
    for (const Snapshot::Log& entry : logs) {
      for (const std::string& lack : entry.counting_problems)
        thread.note(ProblemKind::events, lack);
      for (const std::string& end : entry.stray_ends) thread.note(ProblemKind::regions, end);
      const std::optional<double> in_regions =
          entry.forgotten ? 0 : thread.add(*entry.log, unended.in(*entry.log, snapshot));
      unseen -= entry.cpu;
      if (number != 0 && in_regions) between += std::max(0.0, entry.cpu - *in_regions);
    }
    thread.finish(turns);
    if (number == 0 && sees_mpi) add_mpi_share(builder, snapshot.seconds());
    if (number == 0 && unended.of_all_threads) add_position(builder, thread.innermost());
    if (thread.costs().total > dearest.total) dearest = thread.costs();
    without_events.insert(without_events.end(), thread.without_events().begin(),
                          thread.without_events().end());
  }

  // Until a visit has ended, a region has only what workers have done inside it.
  for (std::size_t region = 1; region < builder.regions.size(); ++region) {
    if (!builder.regions.has(region, time_metric))
      builder.regions.drop(region, 0, plan.metrics.size());
  }
  for (const std::size_t region : without_events) {
    builder.regions.drop(region, first_event_metric, plan.metrics.size() - first_event_metric);
  }
  drop_poor_estimates(builder, plan, turns);
  if (plan.counts_all_threads) {
    builder.regions.add(Caveat::unseen_workers);  // Their events count, so nobody looks for them.
  } else {
    note_uncounted_work(builder, snapshot.cpu, unseen, between);
  }
  note_costly_measuring(builder, plan, std::move(dearest), snapshot.seconds() * 1e9);
  const std::string unreached = profiler.gets_marked_regions ? unreached_modules() : "";
  if (!unreached.empty()) builder.add(own_problem(ProblemKind::regions, unreached));
  if (profiler.out_of_memory)
    builder.add(own_problem(ProblemKind::regions, "there was no memory to record a thread"));
  return std::move(builder).finish();
}

}  // namespace papiary::detail
