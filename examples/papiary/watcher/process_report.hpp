#pragma once

// The report of one process: its recorded regions, inside the run that the watcher has measured.

#include <optional>
#include <papiary/profile/detail/summary/summary.hpp>
#include <set>
#include <utility>
#include <vector>

#include "watcher/process.hpp"

namespace command {

// What a process's report covers.
struct Extent {
  Counting::Reading end;
  bool is_partial = false;
  std::optional<papiary::Statistic> peak_memory{};
};

// Adds the row of the whole run, as a log of its own with one visit. Returns its node.
inline const Node& add_whole_run(Snapshot& snapshot, LogMemory& memory, Tally whole) {
  NodeTree tree{memory, whole.values.size()};
  const Node* const node =
      tree.find_or_create(tree.root(), tree.root(), root_name(RootLayout::inside),
                          papiary::RegionKind::root, whole.groups);
  snapshot.logs.push_back(
      {.root = &tree.root(), .is_own_thread = true, .so_far = {{{node, std::move(whole)}}}});
  return *node;
}

// In a whole report, open visits count only on the thread that has started MPI, or else the first.
// In a partial report they count on all threads.
inline void add_logs(Snapshot& snapshot, const Copies::Copy& copy) {
  for (const LogsCopy::Log& log : copy.logs.logs) {
    SoFar so_far{log.open};
    if (log.open.empty() && (log.is_own_thread || snapshot.is_unfinished))
      so_far = {{}, snapshot.began, copy.until.value_or(snapshot.now)};
    snapshot.logs.push_back({.root = log.root,
                             .is_own_thread = log.is_own_thread,
                             .omp_number = log.omp_number,
                             .so_far = std::move(so_far),
                             .out_of_memory = log.out_of_memory});
  }
}

inline void add_problems_of_calls(const Copies& copies, const NoteDiverted& diverted,
                                  std::vector<papiary::Problem>& problems) {
  std::set<std::string_view> calls;
  copies.for_each_node([&](const Node& node) {
    if (node.kind == papiary::RegionKind::mpi_call) calls.insert(node.name);
  });
  const auto was_made = [&](std::string_view call) { return calls.contains(call); };
  if (was_made("MPI_Comm_spawn") || was_made("MPI_Comm_spawn_multiple")) {
    problems.push_back(own_problem(papiary::ProblemKind::other,
                                   "the workers that the job has spawned are missing. For a "
                                   "report of their own, spawn them under `papiary run`"));
  }
  if (diverted.calls.empty() || std::ranges::any_of(diverted.calls, was_made)) return;
  problems.push_back(
      own_problem(papiary::ProblemKind::mpi_time,
                  concat({"the time in MPI is missing, because calls such as ",
                          diverted.calls.front(), " go to ", diverted.tool,
                          ", and none has come on to papiary. Preload that tool before `papiary "
                          "run`, or have it call the functions that start with PMPI_"})));
}

// The watcher's plan, with the costs that the recorder has measured.
inline Plan plan_of(const Process& process, Plan plan) {
  for (std::size_t i = first_event_metric; process.shares_watcher && i < plan.metrics.size(); ++i)
    plan.metrics[i].scope = papiary::EventScope::node;
  const Recording* const last = process.recordings.last();
  if (last == nullptr) return plan;
  const Ready& ready = last->ready;
  plan.timed_visit.nanoseconds = ready.timed_visit;
  plan.counted_visit.nanoseconds = ready.counted_visit;
  plan.timed_call_nanoseconds = ready.timed_call;
  for (std::size_t i = 0; i < std::min(plan.metrics.size(), ready.metrics.size()); ++i) {
    plan.metrics[i].overhead = ready.metrics[i].overhead;
    plan.metrics[i].overhead_subtracted = ready.metrics[i].overhead_subtracted;
  }
  return plan;
}

// After a reset there may be no start-up left.
inline void add_start_up(ReportData& data, const MpiStart& start, const Snapshot& run) {
  if (start.called < run.began) return;
  data.time_before_mpi = single(in_seconds(start.called - run.began), 0);
  data.start_up_time = single(in_seconds(start.returned.value_or(run.now) - run.began), 0);
}

inline ReportData process_report(Process& process, const Counting& counting, const Extent& extent) {
  const Plan& plan = counting.plan();
  std::optional<Copies> settled;
  if (!extent.is_partial) settled.swap(process.settled);
  Copies copies = settled ? std::move(*settled) : process.copy(plan);

  Snapshot snapshot{.began = process.zero[time_metric],
                    .now = extent.end[time_metric],
                    .peak_memory = extent.peak_memory,
                    .labels = plan.labels,
                    .problems = counting.problems(),
                    .root_layout = RootLayout::inside,
                    .is_unfinished = extent.is_partial};
  for (const auto& [name, value] : process.labels) snapshot.labels[name] = value;
  for (const auto* const more : {&process.problems, &copies.problems})
    snapshot.problems.insert(snapshot.problems.end(), more->begin(), more->end());
  add_problems_of_calls(copies, process.diverted, snapshot.problems);

  Counting::Reading cost = copies.skipped(plan);
  for (std::size_t i = 0; i < process.skipped_at_zero.size(); ++i)
    cost[i] -= process.skipped_at_zero[i];
  Tally whole = counting.between(process.zero, extent.end, cost);
  if (process.shares_watcher) whole.groups = clock_group;
  LogMemory memory;
  const Node& whole_run = add_whole_run(snapshot, memory, std::move(whole));
  for (Copies::Copy& copy : copies.all) {
    copy.logs.put_inside(whole_run);
    add_logs(snapshot, copy);
  }

  ReportData data = data_of(summarise(plan_of(process, plan), snapshot));
  data.facts["program"] = process.program;
  data.facts[fact::openmp] = process.openmp;
  if (process.openmp.empty()) data.facts.erase(fact::openmp);
  if (process.mpi_start) add_start_up(data, *process.mpi_start, snapshot);
  if (extent.is_partial) data.facts.emplace(fact::position, whole_run.name);
  return data;
}

}  // namespace command
