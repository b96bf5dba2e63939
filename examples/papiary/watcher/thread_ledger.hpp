#pragma once

// The times of each thread of a process and of its children, from some moment on.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <papiary/profile/detail/recording/schedule.hpp>
#include <set>
#include <string_view>
#include <utility>

#include "link/connection.hpp"
#include "sampling/mappings.hpp"
#include "watcher/proc_threads.hpp"

namespace command {

inline double in_seconds(Nanoseconds time) noexcept { return static_cast<double>(time) / second; }

struct ThreadTimes {
  Scheduled scheduled{};
  double in_kernel = 0;
  Transfers transfers{};
};

struct ThreadEntry {
  ThreadId id;
  Nanoseconds first_seen = 0;
  Nanoseconds last_seen = 0;
  ThreadTimes zero{};
  ThreadTimes last{};
  std::optional<bool> sleeps_in_openmp{};  // Empty until it has been seen asleep.

  [[nodiscard]] ThreadTimes times() const noexcept {
    return {last.scheduled - zero.scheduled, last.in_kernel - zero.in_kernel,
            last.transfers - zero.transfers};
  }
};

class ThreadLedger {
 public:
  // `helpers` are threads that do not count.
  ThreadLedger(pid_t process, std::set<pid_t> helpers)
      : process_{process}, helpers_{std::move(helpers)} {
    update();
    began_ = updated_;
    seconds_with_.clear();
    for (auto& [thread, entry] : threads_) entry.zero = entry.last;
  }

  [[nodiscard]] const std::set<pid_t>& helpers() const noexcept { return helpers_; }
  [[nodiscard]] const std::map<pid_t, ThreadEntry>& threads() const noexcept { return threads_; }
  [[nodiscard]] const Cpus& cpus() const noexcept { return cpus_; }
  [[nodiscard]] Nanoseconds began() const noexcept { return began_; }
  [[nodiscard]] double seconds() const noexcept { return in_seconds(updated_ - began_); }

  // Also of the threads that have been forgotten.
  [[nodiscard]] const Scheduled& of_all() const noexcept { return of_all_; }

  // The most that have been busy at once, for a tenth of the time.
  [[nodiscard]] int busy_threads() const noexcept {
    double with_fewer = 0;
    for (const auto& [count, time] : seconds_with_) {
      with_fewer += time;
      if (with_fewer > 0.9 * seconds()) return count;
    }
    return 0;
  }

  // The entries stay as they are once the process is gone.
  void update() {
    const Nanoseconds time = now();
    if (threads_of_process(process_).empty()) return;
    const double interval = in_seconds(time - updated_);
    int busy = 0;
    std::set<pid_t> busy_processes;
    any_thread_under(process_, [&](ThreadId id) {
      if (!helpers_.contains(id.thread) && update(id, time).awake() > interval / 5) {
        ++busy;
        busy_processes.insert(id.process);
      }
      return false;
    });
    seconds_with_[busy] += interval;
    updated_ = time;
    if (cpus_.empty()) busy_processes.insert(process_);
    if (!busy_processes.empty()) note_cpus(busy_processes);
    constexpr std::size_t most_threads = 4096;
    if (threads_.size() > most_threads)
      std::erase_if(threads_, [&](const auto& one) { return one.second.last_seen != time; });
  }

 private:
  // Returns what the thread has done since the last update.
  Scheduled update(ThreadId id, Nanoseconds time) {
    const std::optional<Scheduled> scheduled = scheduled_times(id.folder());
    if (!scheduled) return {};
    ThreadEntry& entry = threads_.try_emplace(id.thread, ThreadEntry{id, time}).first->second;
    const Scheduled step = *scheduled - std::exchange(entry.last.scheduled, *scheduled);
    entry.last_seen = time;
    if (began_ != 0) of_all_ += step;
    if (step.running > 0) {
      entry.last.in_kernel = std::max(entry.last.in_kernel, kernel_time_of(id));
      entry.last.transfers =
          Transfers::in(start_of_file(id.folder() + "/io")).value_or(entry.last.transfers);
    }
    if (!entry.sleeps_in_openmp && !id.is_first()) entry.sleeps_in_openmp = sleeps_in_openmp(id);
    return step;
  }

  // A thread of a team that never gets work has no sample, which would tell whose it is.
  std::optional<bool> sleeps_in_openmp(ThreadId id) {
    const std::optional<Glimpse> glimpse = glimpse_of(id);
    if (!glimpse || glimpse->activity == Activity::running) return std::nullopt;
    const std::uint64_t address = glimpse->place.address;
    if (const auto known = is_openmp_at_.find(address); known != is_openmp_at_.end())
      return known->second;
    if (is_openmp_at_.size() > 100) is_openmp_at_.clear();
    return is_openmp_at_[address] = std::ranges::any_of(
               sampling::mappings_of(id.thread), [&](const sampling::Mapping& code) {
                 return address >= code.start && address < code.end &&
                        sampling::is_openmp_library(
                            std::string_view{code.path}.substr(code.path.rfind('/') + 1));
               });
  }

  // A script that waits for the program need not be bound as the program is.
  void note_cpus(const std::set<pid_t>& processes) {
    Cpus cpus;
    for (const auto& [thread, entry] : threads_) {
      if (entry.last_seen == updated_ && processes.contains(entry.id.process))
        add_allowed_cpus(cpus, thread);
    }
    if (!cpus.empty()) cpus_ = std::move(cpus);
  }

  pid_t process_;
  std::set<pid_t> helpers_;
  std::map<pid_t, ThreadEntry> threads_;
  Scheduled of_all_;
  Cpus cpus_;
  std::map<int, double> seconds_with_;  // By the number of busy threads.
  std::map<std::uint64_t, bool> is_openmp_at_;
  Nanoseconds began_ = 0;
  Nanoseconds updated_ = now();
};

}  // namespace command
