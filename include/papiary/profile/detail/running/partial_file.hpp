#pragma once

// One process's partial report: when it is saved, and its file.

#include <cstdio>
#include <string>
#include <string_view>
#include <utility>

#include "papiary/detail/clock.hpp"
#include "papiary/detail/launcher.hpp"
#include "papiary/detail/period.hpp"
#include "papiary/profile/detail/running/destinations.hpp"

namespace papiary::detail {

inline constexpr long long millisecond = 1'000'000;

// A launcher kills all ranks once the first has ended. So a rank that dies of a signal waits this
// long after its save, for the slower ones.
inline constexpr long long time_for_other_ranks = 500 * millisecond;

inline constexpr const char* saved_on_sigterm = "saved on SIGTERM";

// When a run saves partial reports.
struct SaveOptions {
  bool on_sigterm = true;
  long long period = 0;  // In nanoseconds; 0 for no periodic saves.
  mode_t mode = 0666;    // That of the whole report's file.

  // Prints at once what is wrong with the variables.
  static SaveOptions from_environment(const Destinations& destinations) {
    const Switch sigterm = switch_in_environment("PAPIARY_SAVE_ON_SIGTERM", true);
    if (!sigterm.problem.empty()) tell_user({sigterm.problem});
    const Period every = period_in_environment("PAPIARY_SAVE_EVERY");
    if (!every.problem.empty()) tell_user({printable(every.problem)});
    const long long period = every.nanoseconds.value_or(0);
    if (period != 0 && destinations.stem().empty())
      tell_user({"PAPIARY_SAVE_EVERY is ignored, since PAPIARY_REPORT names no file"});
    return {sigterm.on, period, destinations.mode()};
  }
};

inline std::string new_run_id() {
  return concat({decimal(nanoseconds_of(CLOCK_REALTIME) / 1000), "-", decimal(getpid())});
}

// The facts by which `merge` places a report.
struct RankInRun {
  JobRank place;
  std::string run_id;

  [[nodiscard]] Report stamp(const Report& report, std::string_view why_partial = {}) const {
    ReportData data = data_of(report);
    if (!why_partial.empty()) data.facts[fact::partial] = why_partial;
    if (!place.is_alone()) {
      data.facts[fact::rank] = decimal(place.rank);
      if (place.size != JobRank::unknown) data.facts[fact::job_size] = decimal(place.size);
      if (!run_id.empty()) data.facts[fact::run_id] = run_id;
    }
    return make_report(std::move(data));
  }
};

class PartialFile {
 public:
  // Without a `stem` nothing is saved.
  explicit PartialFile(const std::string& stem = {}, JobRank place = {}, mode_t mode = 0666)
      : stem_{stem},
        path_{stem.empty() ? "" : concat({stem, ".partial-", decimal(place.rank), ".json"})},
        is_alone_{place.is_alone()},
        mode_{mode} {}

  [[nodiscard]] const std::string& path() const noexcept { return path_; }
  [[nodiscard]] bool is_saved() const noexcept { return saved_; }

  // A failure that the last save had too is not said again.
  void save(const Report& report) {
    if (path_.empty()) return;
    const OutputFile file{path_, mode_, OutputFile::Draft::shared};
    const std::string failure = file.write([&](std::ostream& out) { write_json(out, report); });
    if (std::exchange(last_failure_, failure) != failure) went_well(failure);
    if (!failure.empty()) return;
    say_if_replaced(file, known_);
    known_ = OutputFile{path_};
    saved_ = true;
  }

  // Another job with the same name may have saved its only profile there since.
  void remove() {
    if (std::exchange(saved_, false) && OutputFile{path_}.is_still(known_))
      std::remove(path_.c_str());
  }

  // For a message, once it is saved.
  [[nodiscard]] std::string directions() const {
    if (is_alone_)
      return "the partial report is saved. See it with: papiary show " + printable(path_);
    return concat({"the ranks save partial reports. Join them with: papiary merge ",
                   printable(stem_), ".partial-*.json"});
  }

 private:
  std::string stem_;
  std::string path_;
  bool is_alone_;
  mode_t mode_;
  OutputFile known_{path_};  // The file as this run saw it last.
  std::string last_failure_;
  bool saved_ = false;
};

}  // namespace papiary::detail
