#pragma once

// Adds samples up by thread, which tells the threads of an OpenMP team that work from those that
// spin.

#include <algorithm>
#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <utility>

#include "sampling/line_sums.hpp"
#include "sampling/mpi_frames.hpp"
#include "sampling/sampler.hpp"

namespace command::sampling {

// Whether the frame is in OpenMP's run time. The prefixes find one that is linked statically.
inline bool is_of_openmp(const Frame& frame) noexcept {
  const std::string& name = name_of(frame);
  return is_openmp_library(frame.binary->name()) || name.starts_with("GOMP_") ||
         name.starts_with("gomp_") || name.starts_with("__kmp");
}

// LLVM's run time spins through the C library. Other functions there may be a loop's own work,
// which the compiler has made a jump to memcpy.
inline bool is_spinning(std::span<const Frame> frames) noexcept {
  const std::string& leaf = name_of(frames.front());
  const bool yields = leaf == "sched_yield" || leaf == "syscall" || leaf.starts_with("pthread_");
  return is_of_openmp(frames.front()) || (yields && frames.size() > 1 && is_of_openmp(frames[1]));
}

class TeamSums {
 public:
  [[nodiscard]] const SamplesByThread& threads() const noexcept { return threads_; }

  void add(pid_t thread, const CallPath& path, double seconds) {
    if (threads_.size() >= most_threads && !threads_.contains(thread)) return;
    ThreadSamples& own = threads_[thread];
    const bool is_in_team = std::ranges::any_of(path.frames, is_of_openmp);
    own.is_of_openmp = own.is_of_openmp || is_in_team;
    if (!path.mpi_call.empty()) {
      own.in_mpi += seconds;
    } else if (is_spinning(path.frames)) {
      own.spinning += seconds;
    } else {
      own.working += seconds;
      if (path.is_whole && !is_in_team) own.serial += seconds;
      add_work(thread, path.frames.front(), seconds);
    }
  }

  // Gives each of the functions its time on the thread with most of it, beyond the others' mean.
  void add_excesses(RegionTree& functions) const {
    const auto team =
        std::ranges::count_if(threads_, [](const auto& one) { return one.second.is_of_openmp; });
    if (team == 0) return;
    const std::string* library = nullptr;
    for (papiary::RegionResult& row : functions.rows) {
      if (row.depth == 0) library = &row.name;
      const auto known =
          row.depth == 1 && library != nullptr ? work_.find({*library, row.name}) : work_.end();
      if (known == work_.end()) continue;
      const auto [sum, most] = sum_and_most(known->second);
      const double others =
          (sum - most) / static_cast<double>(std::max<std::ptrdiff_t>(team - 1, 1));
      row.statistics[thread_excess_metric] = single(std::max(0.0, most - others), 0);
    }
  }

 private:
  using ByThread = std::map<pid_t, double>;

  static constexpr std::size_t most_threads = 4096;
  static constexpr std::size_t most_entries = 10'000;

  static std::pair<double, double> sum_and_most(const ByThread& seconds) noexcept {
    std::pair<double, double> both;
    for (const auto& [thread, own] : seconds) both = {both.first + own, std::max(both.second, own)};
    return both;
  }

  void add_work(pid_t thread, const Frame& leaf, double seconds) {
    const auto [entry, is_new] = work_[{leaf.binary->name(), name_of(leaf)}].try_emplace(thread);
    entry->second += seconds;
    entries_ += is_new ? 1 : 0;
    if (entries_ <= most_entries) return;
    for (double least = 2 * seconds + 1e-3; entries_ > most_entries / 2; least *= 2) {
      std::erase_if(work_, [&](const auto& function) {
        const bool is_small = sum_and_most(function.second).first < least;
        entries_ -= is_small ? function.second.size() : 0;
        return is_small;
      });
    }
  }

  SamplesByThread threads_;
  std::map<std::pair<std::string, std::string>, ByThread> work_;  // By library and function.
  std::size_t entries_ = 0;
};

}  // namespace command::sampling
