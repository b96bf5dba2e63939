#pragma once

// What the watcher knows of one process of the program, and the report of that process.

#include <list>
#include <optional>
#include <papiary/profile/detail/summary/summary.hpp>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "watcher/counting.hpp"
#include "watcher/recording.hpp"

namespace command {

// How far a process has come with MPI.
enum class Stage {
  serial,
  alone,    // It has called MPI_Init, and reports by itself unless it joins the other ranks.
  joining,  // It waits for the other ranks' recorders.
  joined,   // Its report is to be reduced in MPI_Finalize.
  finalized,
};

// Why a report is partial.
struct Cut {
  enum class Kind {
    periodic,      // The run goes on.
    from_outside,  // By a signal to the command, which the other ranks are likely to get too.
    own_failure,
  };

  Kind kind;
  std::string fact;
  std::string what_happened{};  // It follows "rank 3".
  int signal = 0;
};

// What a process's report covers.
struct Extent {
  Counting::Reading end;
  bool is_partial = false;
  std::optional<papiary::Statistic> peak_memory{};
};

class Process {
 public:
  Process(pid_t process, std::string name, Counting::Reading start)
      : id{process},
        program{std::move(name)},
        zero_{std::move(start)},
        skipped_at_zero_(zero_.size()) {}

  [[nodiscard]] bool is_rank() const noexcept { return stage != Stage::serial; }
  [[nodiscard]] const Counting::Reading& zero() const noexcept { return zero_; }

  // A program has started in the process.
  Recording& add_recording(const Plan& plan) {
    if (!has_regions(plan)) {
      recordings_.clear();
      std::ranges::fill(skipped_at_zero_, 0);
    }
    settled_.reset();
    return recordings_.emplace_back();
  }

  void take(Ready ready) {
    if (recordings_.empty()) return;
    recordings_.back().ready = std::move(ready);
    recordings_.back().is_ready = true;
  }

  [[nodiscard]] bool has_recordings() const noexcept { return !recordings_.empty(); }

  // Whether the last program that had a recorder was still there when the process exited.
  [[nodiscard]] bool has_exited() const noexcept {
    return has_recordings() && recordings_.back().has(SharedHeader::has_exited);
  }

  // Whether it is gone, and has not come by `exit`. Only its parent could tell why.
  [[nodiscard]] bool has_vanished() const noexcept {
    return ended && has_recordings() && recordings_.back().has_logs() && !has_exited();
  }

  [[nodiscard]] bool has_regions(const Plan& plan) const {
    const Copies copies = copy(plan);
    return !copies.problems.empty() || std::ranges::any_of(copies.all, [](const Copy& copy) {
      return std::ranges::any_of(copy.logs.logs, [](const LogsCopy::Log& log) {
        return log.root != nullptr && log.root->next != nullptr;
      });
    });
  }

  void reset(const Plan& plan, Counting::Reading start) {
    while (recordings_.size() > 1) recordings_.pop_front();
    zero_ = std::move(start);
    skipped_at_zero_ = skipped_in(copy(plan));
  }

  // Unless it is partial, the report is to have the regions as they are now.
  void settle(const Plan& plan, const Settle& open) { settled_ = copy(plan, open); }

  void add_problem(papiary::ProblemKind kind, std::string message) {
    papiary::Problem problem = own_problem(kind, std::move(message));
    if (std::ranges::count(problems_, problem) == 0) problems_.push_back(std::move(problem));
  }

  [[nodiscard]] ReportData report(const Counting& counting, const Extent& extent) {
    const bool is_settled = settled_ && !extent.is_partial;
    Copies fresh = is_settled ? Copies{} : copy(counting.plan());
    Copies& copies = is_settled ? *settled_ : fresh;

    Snapshot snapshot{.began = zero_[time_metric],
                      .now = extent.end[time_metric],
                      .peak_memory = extent.peak_memory,
                      .labels = counting.plan().labels,
                      .problems = counting.problems(),
                      .root_layout = RootLayout::inside,
                      .is_unfinished = extent.is_partial};
    for (const auto& [name, value] : labels) snapshot.labels[name] = value;
    for (const auto* const more : {&problems_, &copies.problems})
      snapshot.problems.insert(snapshot.problems.end(), more->begin(), more->end());
    add_problems_of_calls(copies, snapshot.problems);

    Counting::Reading cost = skipped_in(copies);
    for (std::size_t i = 0; i < cost.size(); ++i) cost[i] -= skipped_at_zero_[i];
    Tally whole = counting.between(zero_, extent.end, cost);
    if (shares_watcher) whole.groups = clock_group;
    const Node& whole_run = add_whole_run(snapshot, std::move(whole));
    for (Copy& copy : copies.all) {
      copy.logs.put_inside(whole_run);
      add_logs(snapshot, copy);
    }

    ReportData data = data_of(summarise(plan_of(counting.plan()), snapshot));
    data.facts["program"] = program;
    if (extent.is_partial) data.facts.emplace(fact::position, whole_run.name);
    return data;
  }

  const pid_t id;
  std::string program;
  std::string kernel_name;  // When its last recorder started.
  JobRank place;
  // With other ranks, since the command stands before the launcher. Its events are then not its
  // own.
  bool shares_watcher = false;
  Stage stage = Stage::serial;
  Nanoseconds joins_since = 0;
  std::optional<JobSetup> setup;  // Rank 0's, once it has joined.
  std::optional<Nanoseconds> ended;
  std::optional<Cut> failure;  // If it has ended the job, or is about to.
  Texts labels;
  NoteDiverted diverted;

 private:
  struct Copy {
    LogsCopy logs;
    std::optional<Nanoseconds> until;  // When its program has ended.
  };

  struct Copies {
    std::vector<Copy> all;
    std::vector<papiary::Problem> problems;
  };

  [[nodiscard]] Copies copy(const Plan& plan, const Settle& open = {}) const {
    Copies copies;
    const auto lack = [&](papiary::ProblemKind kind, std::string_view what, std::string_view why) {
      copies.problems.push_back(own_problem(kind, concat({what, " missing, because ", why})));
    };
    const auto lack_regions = [&](std::string_view what, std::string_view why) {
      lack(papiary::ProblemKind::regions, what, why);
      if (is_rank()) lack(papiary::ProblemKind::mpi_time, "the time in MPI is", why);
    };
    for (auto recording = recordings_.begin(); recording != recordings_.end(); ++recording) {
      if (recording->is_ready && !recording->has_logs())
        lack_regions("any regions are", "the recorder got no memory. See `ulimit -f`, -n and -v");
      if (!recording->has_logs()) continue;
      const auto later = std::next(recording);
      const std::optional<Nanoseconds> until = later != recordings_.end() ? later->began : ended;
      const int status = recording->header().failed_read;
      const Groups spoilt = status != PAPI_OK || shares_watcher ? ~clock_group : 0;
      try {
        copies.all.push_back({copy_of(*recording, plan, spoilt, !until,
                                      later == recordings_.end() ? open : Settle{}),
                              until});
      } catch (const std::out_of_range& damage) {
        lack_regions("the regions are", damage.what());
        continue;
      }
      if (status != PAPI_OK)
        lack(papiary::ProblemKind::events, "the regions' events are", why_not_read(status));
      if (recording->has(SharedHeader::is_full))
        lack_regions("some regions are", "there are too many for the recorder's memory");
      if (recording->has(SharedHeader::has_lost_request))
        lack(papiary::ProblemKind::other, "a label or a reset may be",
             "the watcher was not reached");
    }
    return copies;
  }

  // While threads make new regions, a copy may have a node and lack its parent.
  static LogsCopy copy_of(const Recording& recording, const Plan& plan, Groups spoilt,
                          bool is_written, const Settle& open) {
    for (int tries_left = is_written ? 5 : 0;; --tries_left) {
      try {
        return LogsCopy{recording, plan, spoilt, is_written, open};
      } catch (const std::out_of_range&) {
        if (tries_left == 0) throw;
      }
    }
  }

  [[nodiscard]] Counting::Reading skipped_in(const Copies& copies) const {
    Counting::Reading sums(zero_.size());
    for (const Copy& copy : copies.all) {
      const auto own = std::ranges::find_if(copy.logs.logs, &LogsCopy::Log::is_own_thread);
      std::ranges::transform(sums, own->skipped, sums.begin(), std::plus{});
    }
    return sums;
  }

  // As a log of its own, with that one visit.
  const Node& add_whole_run(Snapshot& snapshot, Tally whole) {
    whole_run_memory_ = LogMemory{};
    NodeTree tree{whole_run_memory_, zero_.size()};
    const Node* const node =
        tree.find_or_create(tree.root(), tree.root(), root_name(RootLayout::inside),
                            papiary::RegionKind::root, whole.groups);
    snapshot.logs.push_back(
        {.root = &tree.root(), .is_own_thread = true, .so_far = {{{node, std::move(whole)}}}});
    return *node;
  }

  // In a whole run, only the thread that has ended the run has a right to be in a region still.
  static void add_logs(Snapshot& snapshot, const Copy& copy) {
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

  void add_problems_of_calls(const Copies& copies, std::vector<papiary::Problem>& problems) const {
    std::set<std::string_view> calls;
    for (const Copy& copy : copies.all) {
      for (const LogsCopy::Log& log : copy.logs.logs) {
        for (const Node* node = log.root; node != nullptr; node = node->next) {
          if (node->kind == papiary::RegionKind::mpi_call) calls.insert(node->name);
        }
      }
    }
    const auto was_made = [&](std::string_view call) { return calls.contains(call); };
    if (was_made("MPI_Comm_spawn") || was_made("MPI_Comm_spawn_multiple")) {
      problems.push_back(own_problem(papiary::ProblemKind::other,
                                     "the workers that the job has spawned are missing. For a "
                                     "report of their own, spawn them under `papiary run`"));
    }
    if (diverted.calls.empty() || std::ranges::any_of(diverted.calls, was_made)) return;
    problems.push_back(own_problem(
        papiary::ProblemKind::mpi_time,
        concat({"the time in MPI is missing, because calls such as ", diverted.calls.front(),
                " go to ", diverted.tool,
                ", and none has come on to papiary. Preload that tool "
                "before `papiary run`, or have it call the functions that start with PMPI_"})));
  }

  // The watcher's plan, with the costs that the recorder has measured.
  [[nodiscard]] Plan plan_of(Plan plan) const {
    for (std::size_t i = first_event_metric; shares_watcher && i < plan.metrics.size(); ++i)
      plan.metrics[i].scope = papiary::EventScope::node;
    if (!has_recordings() || !recordings_.back().has_logs()) return plan;
    const Ready& ready = recordings_.back().ready;
    plan.timed_visit.nanoseconds = ready.timed_visit;
    plan.counted_visit.nanoseconds = ready.counted_visit;
    plan.timed_call_nanoseconds = ready.timed_call;
    for (std::size_t i = 0; i < std::min(plan.metrics.size(), ready.metrics.size()); ++i) {
      plan.metrics[i].overhead = ready.metrics[i].overhead;
      plan.metrics[i].overhead_subtracted = ready.metrics[i].overhead_subtracted;
    }
    return plan;
  }

  Counting::Reading zero_;  // At the start of its run, or at the last reset.
  Counting::Reading skipped_at_zero_;
  std::list<Recording> recordings_;
  std::optional<Copies> settled_;
  std::vector<papiary::Problem> problems_;
  LogMemory whole_run_memory_;
};

}  // namespace command
