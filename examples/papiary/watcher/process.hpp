#pragma once

// What the watcher knows of one process of the program.

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sampling/sampler.hpp"
#include "watcher/counting.hpp"
#include "watcher/recordings.hpp"
#include "watcher/thread_watch.hpp"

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
struct PartialReason {
  enum class Kind {
    periodic,      // The run goes on.
    from_outside,  // By a signal to the command, which the other ranks are likely to get too.
    own_failure,
  };

  Kind kind;
  std::string fact;             // The report's fact "partial".
  std::string what_happened{};  // For a message, in which it follows "rank 3".
  int signal = 0;
};

// The call of MPI_Init.
struct MpiStart {
  Nanoseconds called = now();
  std::optional<Nanoseconds> returned{};
  std::vector<int> earlier_threads{};
};

struct Process {
  Process(pid_t process, std::string name, Counting::Reading start, SampleAccount account = {})
      : id{process},
        program{std::move(name)},
        zero{std::move(start)},
        samples{std::move(account)} {}

  [[nodiscard]] bool is_rank() const noexcept { return stage != Stage::serial; }

  // Whether its last program that had a recorder has called `exit`.
  [[nodiscard]] bool has_exited() const noexcept {
    return recordings.last() != nullptr && recordings.last()->has(SharedHeader::has_exited);
  }

  // Whether it has ended without `exit`: by a signal or by `_exit`. Only its parent could tell
  // which.
  [[nodiscard]] bool ended_without_exit() const noexcept {
    return ended && recordings.last() != nullptr && !has_exited();
  }

  [[nodiscard]] Copies copy(const Plan& plan, const Settle& open = {}) const {
    return recordings.copy(plan, {ended, !shares_watcher, is_rank()}, open);
  }

  [[nodiscard]] bool has_regions(const Plan& plan) const { return copy(plan).have_regions(); }

  // A program has started in the process.
  Recording& add_recording(const Plan& plan) {
    if (!has_regions(plan)) {
      recordings.keep_last(0);
      skipped_at_zero.clear();
    }
    settled.reset();
    return recordings.add();
  }

  void reset(const Plan& plan, Counting::Reading start) {
    recordings.keep_last(1);
    zero = std::move(start);
    if (threads) threads = threads->restarted();
    skipped_at_zero = copy(plan).skipped(plan);
  }

  void watch_threads() {
    if (is_own_proc()) threads.emplace(id);
  }

  void add_problem(papiary::ProblemKind kind, std::string message) {
    papiary::Problem problem = own_problem(kind, std::move(message));
    if (std::ranges::count(problems, problem) == 0) problems.push_back(std::move(problem));
  }

  const pid_t id;
  std::string program;
  std::string kernel_name;   // As it was when its last recorder started.
  Nanoseconds answered = 0;  // When its last request was answered.
  std::optional<Nanoseconds> ended;
  std::optional<PartialReason> failure;  // If it has ended the job, or is about to.

  JobRank place;
  bool shares_watcher = false;  // With other ranks, so its events are not known apart.
  Stage stage = Stage::serial;
  Nanoseconds joins_since = 0;
  std::optional<JobSetup> setup;  // Rank 0's, once it has joined.

  Counting::Reading zero;              // At the start of its run, or at the last reset.
  Counting::Reading skipped_at_zero;   // Empty for zeros.
  SampleAccount samples;               // Since `zero`.
  std::optional<ThreadWatch> threads;  // Since `zero`, or since MPI has started.
  std::optional<MpiStart> mpi_start;
  std::string openmp = openmp_settings();
  Recordings recordings;
  std::optional<Copies> settled;  // At the end of its run, for a whole report.
  Texts labels;
  NoteDiverted diverted;
  std::vector<papiary::Problem> problems;
};

}  // namespace command
