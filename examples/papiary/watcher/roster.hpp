#pragma once

// The processes that record, and which of them the run's reports are about.

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <list>
#include <sstream>
#include <string>
#include <vector>

#include "watcher/process.hpp"

namespace command {

// 0 if the process is gone.
inline pid_t parent_of(pid_t process) {
  const std::string status = start_of_file(concat({"/proc/", decimal(process), "/status"}));
  return std::atoi(std::string{value_in(status, "PPid")}.c_str());
}

// The most bytes that the process, or one of its living descendants, has held.
inline double largest_peak_under(pid_t process) {
  const std::string id = decimal(process);
  double most = peak_memory_of(id).value_or(papiary::Statistic{}).max;
  std::istringstream children{start_of_file(concat({"/proc/", id, "/task/", id, "/children"}))};
  for (pid_t child = 0; children >> child;) most = std::max(most, largest_peak_under(child));
  return most;
}

class Roster {
 public:
  explicit Roster(Process launched) { all_.push_back(std::move(launched)); }

  [[nodiscard]] Process& launched() noexcept { return all_.front(); }
  [[nodiscard]] bool has_seen_mpi() const noexcept { return has_seen_mpi_; }

  // Whether regions were recorded that no report will have.
  [[nodiscard]] bool has_lost_regions(const Plan& plan) {
    const Process* const reported = owing_reports(plan).front();
    return has_lost_regions_ || std::ranges::any_of(all_, [&](const Process& other) {
             return &other != reported && other.has_regions(plan);
           });
  }

  // The last process that had this id; null if there is none.
  Process* find(pid_t id) noexcept {
    const auto found = std::ranges::find(all_.rbegin(), all_.rend(), id, &Process::id);
    return found != all_.rend() ? &*found : nullptr;
  }

  Process& add(Process process) { return all_.emplace_back(std::move(process)); }

  // Returns false for a process that a rank has started.
  bool make_rank(Process& process) {
    for (pid_t above = parent_of(process.id); above > 1; above = parent_of(above)) {
      const Process* const known = find(above);
      if (known != nullptr && known->is_rank() && !known->ended) return false;
    }
    process.stage = Stage::alone;
    has_seen_mpi_ = true;
    // An earlier job's rank makes way.
    all_.remove_if([&](const Process& other) {
      return &other != &launched() && other.is_rank() && other.ended &&
             other.place == process.place && other.program == process.program;
    });
    return true;
  }

  // Notes the processes that have ended, apart from the launched one, and returns the ranks among
  // them that owe a report. A script may start any number of others, so only the first with regions
  // is kept.
  std::vector<Process*> find_ended(const Plan& plan) {
    std::vector<Process*> ranks;
    all_.remove_if([&](Process& process) {
      if (&process == &launched() || process.ended || kill(process.id, 0) == 0 || errno != ESRCH)
        return false;
      process.ended = now();
      if (process.stage == Stage::finalized) return true;
      if (process.is_rank()) {
        ranks.push_back(&process);
        return false;
      }
      if (!process.has_regions(plan)) return true;
      if (!std::exchange(has_kept_helper_, true)) return false;
      return has_lost_regions_ = true;
    });
    return ranks;
  }

  // The processes that still owe a report: the ranks; or without MPI the first process that has
  // regions, or else the launched one.
  std::vector<Process*> owing_reports(const Plan& plan) {
    std::vector<Process*> found;
    for (Process& process : all_) {
      const bool could_be = !has_seen_mpi_ && all_.size() > 1 && !process.shares_watcher;
      if (could_be && process.has_regions(plan)) return {&process};
      if (process.is_rank() && process.stage != Stage::finalized) found.push_back(&process);
    }
    return has_seen_mpi_ ? found : std::vector{&launched()};
  }

  auto begin() noexcept { return all_.begin(); }
  auto end() noexcept { return all_.end(); }

 private:
  std::list<Process> all_;  // The launched one, and then the others as they came.
  bool has_seen_mpi_ = false;
  bool has_kept_helper_ = false;
  bool has_lost_regions_ = false;
};

}  // namespace command
