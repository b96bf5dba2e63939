#pragma once

// Decides what the run's reports cover, and whether they are whole.

#include <csignal>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "elf_file.hpp"
#include "watcher/outlet.hpp"
#include "watcher/process_report.hpp"
#include "watcher/program.hpp"
#include "watcher/roster.hpp"

namespace command {

// What the watcher knows of the program before it runs.
struct Launch {
  Words words;
  std::string command_line;
  Obstacle obstacle;
};

class Reporter {
 public:
  Reporter(Launch launch, Counting& counting, Sampler& sampler, Roster& roster, Outlet& outlet)
      : launch_{std::move(launch)},
        counting_{counting},
        sampler_{sampler},
        roster_{roster},
        outlet_{outlet} {}

  // Where the next job's events and samples start. A script may run several in turn.
  [[nodiscard]] const Counting::Reading& zero() const noexcept { return zero_; }
  [[nodiscard]] const SampleAccount& samples() const noexcept { return samples_; }

  // SIGTERM and SIGINT make the run partial, since the program may cut its work short and still end
  // well. The report is saved at once, since SIGKILL may follow, for the watcher too.
  void note_signal(int number) {
    received_.insert(number);
    struct sigaction inherited{};
    sigaction(number, nullptr, &inherited);
    if ((number != SIGTERM && number != SIGINT) || inherited.sa_handler == SIG_IGN || interrupt_)
      return;
    const std::string name = signal_name(number);
    interrupt_ = {PartialReason::Kind::from_outside, "saved on " + name, "got " + name, number};
    for (Process* const process : owing_reports()) save(*process, *interrupt_);
  }

  // The kernel tells a process's peak memory only while it lives, or through the parent that waits
  // for it. A wrapper script that is killed waits for nobody, so the watcher looks now and then.
  void look_at_memory() {
    if (!ending_) peak_memory_ = std::max(peak_memory_, largest_peak_under(roster_.launched().id));
  }

  // Returns when the next save is due.
  std::optional<Nanoseconds> save_if_due() {
    Nanoseconds period = outlet_.period();
    for (const Process& process : roster_) {
      if (process.setup) period = process.setup->stem.empty() ? 0 : process.setup->period;
    }
    if (period == 0) return std::nullopt;
    if (now() < last_periodic_ + period) return last_periodic_ + period;
    for (Process* const process : owing_reports()) {
      const PartialReason periodic{PartialReason::Kind::periodic,
                                   "saved periodically, while the run went on"};
      if (!process->ended && !process->failure) save(*process, interrupt_.value_or(periodic));
    }
    return (last_periodic_ = now()) + period;
  }

  // The first failure is the cause of any that follow.
  void note_failure(Process& process, const std::string& fact, const std::string& what_happened) {
    if (process.failure || process.stage == Stage::finalized) return;
    save(process, *(process.failure = {PartialReason::Kind::own_failure, fact, what_happened}));
  }

  void note_overlapping_jobs() noexcept { jobs_overlap_ = true; }

  // A rank has ended, while its wrapper script or launcher runs on.
  void note_end(Process& rank) {
    if (const std::optional<PartialReason> reason = reason_of_partial(rank)) save(rank, *reason);
  }

  // For the reduction in MPI_Finalize.
  ReportData report_of_rank(Process& rank) {
    ReportData data = report_of(rank, false);
    if (interrupt_) data.facts[fact::partial] = interrupt_->fact;
    return data;
  }

  // `first` is rank 0. Returns whether the report is whole, and in all its files.
  bool write_job(const Process& first, ReportData job) {
    if (first.shares_watcher) add_events_of_job(job);
    zero_ = counting_.read();
    return outlet_.write_job(first, std::move(job));
  }

  void finalize(Process& rank, const Finalize& outcome) {
    if (!outcome.why_partial.empty())
      save(rank, interrupt_.value_or(PartialReason{PartialReason::Kind::from_outside,
                                                   outcome.why_partial, "ended early"}));
    if (outcome.is_filed) {
      outlet_.discard_partial(rank);
      outlet_.discard_partial(roster_.launched());
    }
    rank.stage = Stage::finalized;
    if (!rank.shares_watcher) zero_ = counting_.read();
    samples_ = sampler_.reopen(samples_);
  }

  // Writes the reports that are still owed at the program's end. Returns whether other ranks'
  // watchers may be saving now.
  bool conclude(const Ending& ending) {
    ending_ = ending;
    peak_memory_ = std::max(peak_memory_, ending.peak_memory);
    roster_.launched().ended = now();
    outlet_.add_exit_status(ending.text());
    bool is_partial = false;
    for (Process* const process : owing_reports()) {
      if (!roster_.has_seen_mpi()) add_what_was_unseen(*process, ending);
      const std::optional<PartialReason> reason = reason_of_partial(*process);
      if (reason) save(*process, *reason);
      if (!reason) outlet_.write_own(*process, with_all_events(*process, false));
      is_partial = is_partial || reason;
      if (!reason && process->place.rank == 0) outlet_.discard_partial(roster_.launched());
    }
    return is_partial && (ending.meant_signal() != 0 || interrupt_) &&
           !roster_.launched().place.is_alone();
  }

 private:
  std::vector<Process*> owing_reports() { return roster_.owing_reports(counting_.plan()); }

  // Why the report of a process that has ended is partial; empty if it is whole.
  [[nodiscard]] std::optional<PartialReason> reason_of_partial(const Process& process) const {
    if (process.failure) return process.failure;
    const int signal = ending_ ? ending_->meant_signal() : 0;
    const bool was_sent = received_.contains(signal);
    if (interrupt_ && (signal == 0 || was_sent || signal == SIGKILL)) return interrupt_;
    // Where one watcher has all ranks, it cannot tell the one that failed from those that followed.
    const PartialReason::Kind kind = was_sent || process.shares_watcher
                                         ? PartialReason::Kind::from_outside
                                         : PartialReason::Kind::own_failure;
    const std::string name = signal_name(signal);
    if (signal != 0) {
      const char* const how =
          process.shares_watcher ? "was cut off by the job's " : "was ended by ";
      return PartialReason{kind, "ended by " + name, how + name, signal};
    }
    if (process.stage == Stage::joined || process.stage == Stage::joining)
      return PartialReason{kind, "saved at exit, without MPI_Finalize",
                           "ended without MPI_Finalize"};
    if (&process == &roster_.launched() || !process.ended_without_exit()) return std::nullopt;
    return PartialReason{kind, "ended behind a wrapper, by a signal or by _exit",
                         "ended by a signal or by _exit"};
  }

  void save(Process& process, const PartialReason& reason) {
    warn_on_exception("no partial report was saved", [&] {
      outlet_.save_partial(process, with_all_events(process, true), reason, ending_.has_value());
    });
  }

  ReportData report_of(Process& process, bool is_partial) {
    Extent extent{counting_.read(), is_partial};
    if (process.shares_watcher && process.ended) extent.end[time_metric] = *process.ended;
    look_at_memory();
    if (process.is_rank() && !process.ended) {
      extent.peak_memory = peak_memory_of(decimal(process.id));
    } else if (!process.shares_watcher && peak_memory_ > 0) {
      extent.peak_memory = single(peak_memory_, 0);
    }
    ReportData data = process_report(process, counting_, extent);
    if (process.threads && !process.ended) process.threads->update();
    const SamplesByThread samples = sampler_.put_in(data, process.samples);
    if (process.threads)
      process.threads->put_in(data, process.ended.value_or(extent.end[time_metric]), samples);
    data.facts[fact::command] = launch_.command_line;
    if (ending_) data.facts[fact::exit_status] = ending_->text();
    return data;
  }

  // For a report that is not reduced.
  ReportData with_all_events(Process& process, bool is_partial) {
    ReportData data = report_of(process, is_partial);
    if (process.shares_watcher && process.place.rank == 0) add_events_of_job(data);
    return data;
  }

  // Where several ranks share this watcher, its counters have only their total. This puts that
  // total into the row of the whole run.
  void add_events_of_job(ReportData& data) {
    Process job{0, "", zero_};
    const ReportData totals = process_report(job, counting_, {counting_.read()});
    const std::size_t metrics = totals.regions.metrics.size();
    if (metrics == first_event_metric || metrics != data.regions.metrics.size()) return;
    if (jobs_overlap_) {
      return data.problems.push_back(own_problem(
          papiary::ProblemKind::events,
          "the events are missing, since several jobs have run at once under one command"));
    }
    const auto& counts = totals.regions.rows.front().statistics;
    std::copy(counts.begin() + first_event_metric, counts.end(),
              data.regions.rows.at(0).statistics.begin() + first_event_metric);
    data.warnings.push_back(data.notes.emplace_back(
        "Events are totals of the job and its launcher. For those of each rank, put "
        "`papiary run` after the launcher"));
  }

  // Lists as problems the signs that the recorder has missed regions or MPI calls.
  void add_what_was_unseen(Process& reported, const Ending& ending) {
    const auto complain = [&](papiary::ProblemKind kind, const std::string& problem) {
      if (!outlet_.has_stream() && reported.place.rank == 0) tell_user({printable(problem)});
      reported.add_problem(kind, problem);
    };
    constexpr auto regions = papiary::ProblemKind::regions;
    constexpr std::string_view unseen = ", so any marked regions and MPI calls of it are missing";
    Process& launched = roster_.launched();
    // An exec of a program without the recorder shows only in the process's new name. That proves
    // nothing after a death by a signal, since the program may just have renamed its thread.
    const bool has_changed = !launched.has_exited() && launched.kernel_name != ending.kernel_name;
    const bool is_wrapper = &reported != &launched;
    if (!is_wrapper && !launch_.obstacle.text.empty() && launched.recordings.empty()) {
      complain(regions, concat({launch_.words.front(), " ", launch_.obstacle.text, unseen}));
    } else if (!is_wrapper && has_changed && ending.signal == 0) {
      complain(regions,
               concat({ending.kernel_name,
                       " seems to be static, or to have been started without LD_PRELOAD or ",
                       watcher_variable, unseen}));
      if (!launched.recordings.empty()) launched.program = ending.kernel_name;
    }
    if (roster_.has_lost_regions(counting_.plan())) {
      complain(regions,
               "the regions of a process that the program has started are missing. Put `papiary "
               "run` directly before each program that has marks");
    }
    if (reported.place.is_alone() || ending.signal != 0) return;
    reported.add_problem(
        papiary::ProblemKind::mpi_time,
        "the time in MPI is missing, and each rank reports by itself, because no call of MPI_Init "
        "was seen. The program may have a static MPI or none, or find its functions with dlsym");
  }

  Launch launch_;
  Counting& counting_;
  Sampler& sampler_;
  Roster& roster_;
  Outlet& outlet_;
  Counting::Reading zero_ = roster_.launched().zero;
  SampleAccount samples_ = roster_.launched().samples;
  std::set<int> received_;  // The signals that the command has got.
  std::optional<PartialReason> interrupt_;
  std::optional<Ending> ending_;
  double peak_memory_ = 0;
  bool jobs_overlap_ = false;
  Nanoseconds last_periodic_ = now();
};

}  // namespace command
