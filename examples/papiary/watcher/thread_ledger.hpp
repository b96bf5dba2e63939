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
#include <vector>

#include "link/connection.hpp"
#include "sampling/mappings.hpp"
#include "watcher/proc_threads.hpp"

namespace command {

inline double in_seconds(Nanoseconds time) noexcept { return static_cast<double>(time) / second; }

struct ThreadEntry {
  ThreadId id;
  Nanoseconds first_seen = 0;
  Nanoseconds last_seen = 0;
  bool sleeps_in_openmp = false;

  // These are since the ledger's start.
  Scheduled scheduled{};
  double in_kernel = 0;
  double in_kernel_for_files = 0;
  double bytes_stored = 0;

  // As last read.
  struct {
    Scheduled scheduled{};
    double in_kernel = 0;
    double page_faults = 0;
    Transfers transfers{};
  } last{};

  [[nodiscard]] double lifetime() const noexcept {
    return std::max(in_seconds(last_seen - first_seen), scheduled.awake());
  }
  [[nodiscard]] double asleep() const noexcept { return lifetime() - scheduled.awake(); }
};

// The most of these threads that have lived at once. OpenMP and others end threads and start new
// ones, so counting all would give too many.
inline int most_at_once(const std::vector<const ThreadEntry*>& threads) {
  std::ptrdiff_t most = 0;
  for (const ThreadEntry* const born : threads) {
    most = std::max(most, std::ranges::count_if(threads, [&](const ThreadEntry* other) {
                      return other->first_seen <= born->first_seen &&
                             born->first_seen <= other->last_seen;
                    }));
  }
  return static_cast<int>(most);
}

// Estimates how many of the seconds `in_kernel` were for files, which the kernel does not say. They
// are divided by the usual cost of a byte, a call and a page fault, and files get no more than
// their bytes and calls can have taken.
inline double part_for_files(double in_kernel, const Transfers& moved,
                             double page_faults) noexcept {
  const double bytes = moved.read + moved.written;
  const double usual = 0.3e-9 * bytes + 1e-6 * moved.calls;
  const double most = 2e-9 * bytes + 3e-9 * moved.stored + 20e-6 * moved.calls;
  return usual > 0 ? std::min(most, in_kernel * usual / (usual + 1e-6 * page_faults)) : 0;
}

class ThreadLedger {
 public:
  // `helpers` are threads that do not count.
  ThreadLedger(pid_t process, std::set<pid_t> helpers)
      : process_{process}, helpers_{std::move(helpers)} {
    update();
    began_ = updated_;
    for (auto& [thread, entry] : threads_)
      entry = {.id = entry.id, .first_seen = began_, .last_seen = began_, .last = entry.last};
    of_all_ = {};
    first_beside_others_ = 0;
    without_helpers_at_start_ = cpu_time_ - of_helpers_;
  }

  [[nodiscard]] const std::set<pid_t>& helpers() const noexcept { return helpers_; }
  [[nodiscard]] const std::map<pid_t, ThreadEntry>& threads() const noexcept { return threads_; }
  [[nodiscard]] const Cpus& cpus() const noexcept { return cpus_; }
  [[nodiscard]] Nanoseconds began() const noexcept { return began_; }
  [[nodiscard]] double seconds() const noexcept { return in_seconds(updated_ - began_); }

  // The sum over all threads, including those that were dropped from `threads()`.
  [[nodiscard]] const Scheduled& of_all() const noexcept { return of_all_; }

  // The seconds for which the process's first thread must have been awake together with another.
  [[nodiscard]] double first_beside_others() const noexcept { return first_beside_others_; }

  // Whether much of the work was done by threads or processes that ended before they were seen.
  [[nodiscard]] bool has_missed_work() const noexcept {
    constexpr double few_ticks = 0.05;
    const double missed = cpu_time_ - of_helpers_ - without_helpers_at_start_ - of_all_.running;
    return missed > std::max(few_ticks, of_all_.running / 2);
  }

  // The entries stay as they are once the process is gone.
  void update() {
    const Nanoseconds time = now();
    if (threads_of_process(process_).empty()) return;
    const double interval = in_seconds(time - std::exchange(updated_, time));
    std::set<pid_t> busy_processes;
    double first_awake = 0;
    double other_awake = 0;
    cpu_time_ = of_helpers_ = 0;
    for_each_thread_under(process_, [&](ThreadId id) {
      if (id.is_first()) cpu_time_ += StatFile{"/proc/" + decimal(id.process)}.cpu_time();
      const std::optional<Scheduled> scheduled = scheduled_times(id.folder());
      if (!scheduled) return;
      if (helpers_.contains(id.thread)) {
        of_helpers_ += scheduled->running;
        return;
      }
      const double awake = update(id, *scheduled).awake();
      if (awake > interval / 5) busy_processes.insert(id.process);
      double& most = id.thread == process_ ? first_awake : other_awake;
      most = std::max(most, awake);
    });
    first_beside_others_ += std::max(0.0, first_awake + other_awake - interval);
    if (cpus_.empty()) busy_processes.insert(process_);
    if (!busy_processes.empty()) note_cpus(busy_processes);
    constexpr std::size_t most_threads = 4096;
    if (threads_.size() > most_threads)
      std::erase_if(threads_, [&](const auto& one) { return one.second.last_seen != time; });
  }

 private:
  // Returns what the thread has done since the last update.
  Scheduled update(ThreadId id, const Scheduled& scheduled) {
    ThreadEntry& entry = threads_.try_emplace(id.thread, ThreadEntry{id, updated_}).first->second;
    const Scheduled step = scheduled - std::exchange(entry.last.scheduled, scheduled);
    entry.last_seen = updated_;
    entry.scheduled += step;
    of_all_ += step;
    if (step.running > 0) update_kernel_time(entry);
    if (!entry.sleeps_in_openmp && !id.is_first()) entry.sleeps_in_openmp = sleeps_in_openmp(id);
    return step;
  }

  static void update_kernel_time(ThreadEntry& entry) {
    auto& last = entry.last;
    const StatFile stat{entry.id.folder()};
    const Transfers transfers =
        Transfers::in(start_of_file(entry.id.folder() + "/io")).value_or(last.transfers);
    const double in_kernel = stat.kernel_time() - last.in_kernel;
    // The kernel's time grows in steps of 10 ms, and transfers count toward the next step.
    if (!(in_kernel > 0)) return;
    const Transfers moved = transfers - std::exchange(last.transfers, transfers);
    const double page_faults =
        stat.page_faults() - std::exchange(last.page_faults, stat.page_faults());
    last.in_kernel += in_kernel;
    entry.in_kernel += in_kernel;
    entry.bytes_stored += moved.stored;
    if (part_for_files(in_kernel, moved, page_faults) > in_kernel / 20)
      entry.in_kernel_for_files +=
          part_for_files(in_kernel, on_files(entry.id.process, moved), page_faults);
  }

  // Whether the thread sleeps inside OpenMP's library. A thread of a team that never gets work has
  // no sample that would show this.
  bool sleeps_in_openmp(ThreadId id) {
    const std::optional<Glimpse> glimpse = glimpse_of(id);
    if (!glimpse || glimpse->activity == Activity::running) return false;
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
  double first_beside_others_ = 0;
  Cpus cpus_;
  // These three are CPU times since the processes began.
  double cpu_time_ = 0;
  double of_helpers_ = 0;
  double without_helpers_at_start_ = 0;
  std::map<std::uint64_t, bool> is_openmp_at_;
  Nanoseconds began_ = 0;
  Nanoseconds updated_ = now();
};

}  // namespace command
