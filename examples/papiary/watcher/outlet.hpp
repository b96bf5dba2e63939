#pragma once

// Where the watcher's reports go, whole and partial, and what it says of them.

#include <sys/stat.h>

#include <filesystem>
#include <map>
#include <papiary/profile/detail/output/position.hpp>
#include <papiary/profile/detail/running/partial_file.hpp>
#include <string>
#include <utility>

#include "watcher/process.hpp"

namespace command {

class Outlet {
 public:
  // Reads PAPIARY_REPORT and the variables for partial reports.
  explicit Outlet(const std::string& program)
      : destinations_{Destinations::from_environment(author_of(rank_in_environment(), program))},
        options_{SaveOptions::from_environment(destinations_)} {}

  [[nodiscard]] bool has_stdout() const noexcept { return destinations_.has_stdout(); }
  [[nodiscard]] bool has_stream() const noexcept { return destinations_.has_stream(); }
  [[nodiscard]] bool has_file() const { return !destinations_.stem().empty(); }

  // The time between periodic saves, until rank 0 says otherwise; 0 for none.
  [[nodiscard]] Nanoseconds period() const { return has_file() ? options_.period : 0; }

  // The setup that rank 0, which is `first`, sends to all ranks of its job.
  [[nodiscard]] JobSetup setup_for_job(const Process& first) const {
    return setup_with(first, new_run_id(), {});
  }

  // A rank that has not joined the others still finds the same folder as those of its node.
  [[nodiscard]] JobSetup setup_of(const Process& process) const {
    if (process.setup) return *process.setup;
    return setup_with(process, launch_id_in_environment(),
                      decimal(process.shares_watcher ? getpid() : launcher_));
  }

  // Writes the whole report of a process that is not joined with other ranks.
  void write_own(const Process& process, ReportData data) {
    destinations_.set_author(author_of(process.place, process.program));
    if (destinations_.write(stamp(process, std::move(data), {}))) discard_partial(process);
  }

  // Returns whether the report is whole, and in all its files.
  bool write_job(const Process& first, ReportData data) {
    if (job_ && has_file()) {
      tell_user(
          {"this is not the first MPI job under one `papiary run`. Its report replaces the "
           "earlier one's, unless the file's name has %x and the programs differ"});
    }
    destinations_.set_author({0, true, first.program});
    return destinations_.write(make_report(*(job_ = std::move(data))));
  }

  // A job's report is written before the program has a status.
  void add_exit_status(const std::string& status) {
    if (!job_ || job_->facts.contains(fact::partial)) return;
    job_->facts[fact::exit_status] = status;
    destinations_.amend(make_report(*job_));
  }

  // Saves the report, if there is a place for it. Of a job's ranks, only rank 0 and those that have
  // failed print a message.
  void save_partial(const Process& process, ReportData data, const PartialReason& reason,
                    bool is_last) {
    const papiary::Report report = stamp(process, std::move(data), reason.fact);
    const PartialFile& file = save(process, report, reason);
    if (reason.kind == PartialReason::Kind::periodic) return;
    const bool prints_table = process.place.is_alone() && has_stream();
    if (prints_table && is_last) destinations_.write(report);
    const bool speaks = process.place.rank == 0 || reason.kind == PartialReason::Kind::own_failure;
    if (speaks && !prints_table && std::exchange(said_[process.id], reason.fact) != reason.fact) {
      const std::optional<Position> position = position_of(data_of(report));
      tell_user({process.place.is_alone() ? "the program" : "rank " + decimal(process.place.rank),
                 " ", reason.what_happened, position ? " " + position->in_words() : ""});
    }
    if (speaks && file.is_saved() && !std::exchange(has_given_directions_, true))
      tell_user({file.directions()});
  }

  void discard_partial(const Process& process) {
    const auto path = paths_.find(process.id);
    if (path != paths_.end()) files_.at(path->second).remove();
  }

 private:
  // If no file is named, only a job that has run for this long saves partial reports. A shorter one
  // is quickly run again.
  static constexpr Nanoseconds worth_saving = 60 * second;

  static Author author_of(JobRank place, const std::string& program) {
    return {place.rank, place.is_alone(), program};
  }

  [[nodiscard]] JobSetup setup_with(const Process& process, const std::string& run_id,
                                    const std::string& without_run_id) const {
    Destinations named = destinations_;
    named.set_author(
        {process.stage == Stage::joining ? 0 : process.place.rank, true, process.program});
    std::string folder = "papiary-" + (run_id.empty() ? without_run_id : run_id);
    std::ranges::replace(folder, '/', '_');
    return {named.stem(),        folder_ / folder / "run", run_id,
            options_.on_sigterm, options_.period,          options_.mode};
  }

  [[nodiscard]] papiary::Report stamp(const Process& process, ReportData data,
                                      std::string_view why_partial) const {
    return RankInRun{process.place, setup_of(process).run_id}.stamp(make_report(std::move(data)),
                                                                    why_partial);
  }

  const PartialFile& save(const Process& process, const papiary::Report& report,
                          const PartialReason& reason) {
    const JobSetup setup = setup_of(process);
    std::string stem = setup.stem;
    if (reason.signal == SIGTERM && !setup.saves_on_sigterm) {
      stem.clear();
    } else if (stem.empty() && !process.place.is_alone() && now() - began_ > worth_saving) {
      stem = setup.spare_stem;
      mkdir(std::filesystem::path{stem}.parent_path().c_str(), 0777);
    }
    const PartialFile wanted{stem, process.place, setup.mode};
    PartialFile& file = files_.try_emplace(wanted.path(), wanted).first->second;
    if (stem.empty()) return file;
    file.save(report);
    // A rank's file gets another name once rank 0 has told it.
    if (const auto known = paths_.find(process.id);
        known != paths_.end() && known->second != file.path())
      discard_partial(process);
    paths_[process.id] = file.path();
    return file;
  }

  Destinations destinations_;
  SaveOptions options_;
  const Nanoseconds began_ = now();
  const pid_t launcher_ = getppid();
  const std::filesystem::path folder_ = [] {
    std::error_code ignored;
    return std::filesystem::current_path(ignored);
  }();
  std::optional<ReportData> job_;
  std::map<std::string, PartialFile> files_;  // By path.
  std::map<pid_t, std::string> paths_;
  std::map<pid_t, std::string> said_;  // The last reason that was printed for each process.
  bool has_given_directions_ = false;
};

}  // namespace command
