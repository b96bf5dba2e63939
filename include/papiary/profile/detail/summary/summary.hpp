#pragma once

// From the threads' logs to a report.

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "papiary/profile/detail/summary/own_thread.hpp"
#include "papiary/profile/detail/summary/thread_summary.hpp"

namespace papiary::detail {

// The logs by the number of their thread. A thread of an outermost OpenMP team keeps OpenMP's
// number. The rest are numbered as they came.
inline std::map<int, std::vector<const Snapshot::Log*>> threads_of(const Snapshot& snapshot) {
  std::map<int, std::vector<const Snapshot::Log*>> threads{{0, {}}};
  std::map<OmpNumber, int> numbers;
  for (const Snapshot::Log& log : snapshot.logs) {
    if (!log.is_own_thread && log.omp_number != 0 && log.omp_number < first_nested_number)
      threads[numbers[log.omp_number] = static_cast<int>(log.omp_number)];
  }
  int next = 0;
  for (const Snapshot::Log& log : snapshot.logs) {
    while (threads.contains(next)) ++next;
    int number = log.is_own_thread ? 0 : next;
    if (!log.is_own_thread && log.omp_number != 0)
      number = numbers.try_emplace(log.omp_number, next).first->second;
    threads[number].push_back(&log);
  }
  return threads;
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
    builder.add_warning(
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

inline void add_position(ReportBuilder& builder, const ThreadSummary::Innermost& visit) {
  if (visit.depth == 0) return;
  Texts facts{{fact::position, builder.regions.path(visit.region)}};
  if (visit.nanoseconds)
    facts[fact::position_ms] = decimal(static_cast<long long>(*visit.nanoseconds / 1e6));
  builder.add_texts(facts, {});
}

inline Report summarise(const Plan& plan, const Snapshot& snapshot) {
  const auto threads = threads_of(snapshot);
  ReportBuilder builder{{.participants = threads.rbegin()->first + 1,
                         .metrics = plan.metrics,
                         .caveats = plan.caveats}};
  builder.add_texts(plan.facts, snapshot.labels);
  builder.add_of_run(&ReportData::run_time, single(snapshot.seconds(), 0));
  builder.add_of_run(&ReportData::peak_memory, snapshot.peak_memory);
  for (const std::string& note : plan.notes) builder.add_note(note);
  for (const Problem& problem : plan.problems) builder.add(problem);
  for (const Problem& problem : snapshot.problems) builder.add(problem);
  const bool sees_mpi = !has_problem(builder.problems(), ProblemKind::mpi_time);

  std::vector<double> turns;
  std::vector<std::size_t> without_events;
  double unseen = snapshot.cpu;
  double between = 0;
  MeasuringCosts dearest;  // Threads measure side by side, so the run waits for one of them.
  for (const auto& [number, logs] : threads) {
    ThreadSummary thread{builder, plan, snapshot.root_layout, number};
    for (const Snapshot::Log* const log : logs) {
      for (const std::string& lack : log->counting_problems) thread.note(ProblemKind::events, lack);
      const std::optional<double> in_regions = log->root != nullptr ? thread.add(*log) : 0;
      unseen -= log->cpu;
      if (number != 0 && in_regions) between += std::max(0.0, log->cpu - *in_regions);
    }
    thread.finish(turns);
    if (number == 0 && sees_mpi) add_mpi_share(builder, snapshot.seconds());
    if (number == 0 && snapshot.is_unfinished) add_position(builder, thread.innermost());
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
  ReportData data = std::move(builder).finish_data();
  if (snapshot.threads_at_beginning && snapshot.threads_now)
    add_own_threads(data, *snapshot.threads_at_beginning, *snapshot.threads_now,
                    snapshot.cpu / 1e9);
  return make_report(std::move(data));
}

}  // namespace papiary::detail
