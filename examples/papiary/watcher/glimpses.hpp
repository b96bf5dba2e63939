#pragma once

// Why threads sleep. The scheduler tells for how long each was not awake, and a glimpse of all
// threads now and then divides that time among its causes.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "watcher/thread_ledger.hpp"

namespace command {

// Which of some names has come up for the longest time.
class Commonest {
 public:
  void add(const std::string& name, double seconds) {
    constexpr std::size_t most_names = 100;
    if (seconds_.size() < most_names || seconds_.contains(name)) seconds_[name] += seconds;
  }

  // An empty name stands for what is not known, and gives no fact.
  void put_in(Texts& facts, const char* fact) const {
    const auto most =
        std::ranges::max_element(seconds_, {}, [](const auto& one) { return one.second; });
    if (most != seconds_.end() && !most->first.empty()) facts[fact] = most->first;
  }

 private:
  std::map<std::string, double> seconds_;
};

// In seconds.
struct Sleep {
  double all = 0;
  double on_file = 0;
  double on_timer = 0;
  double blocked = 0;
  double beside_others = 0;  // Of a process's first thread, while other threads are awake.

  void add(Activity activity, double seconds) noexcept {
    all += seconds;
    if (activity == Activity::on_file) on_file += seconds;
    if (activity == Activity::on_timer) on_timer += seconds;
    if (activity == Activity::blocked) blocked += seconds;
    if (activity == Activity::running) beside_others += seconds;
  }

  // The same shares of that many seconds. It is all 0 if no glimpse has seen sleep: the scheduler's
  // times also show a stopped virtual machine as sleep.
  [[nodiscard]] Sleep scaled_to(double seconds) const noexcept {
    const double factor = all > 0 ? seconds / all : 0;
    return {factor * all, factor * on_file, factor * on_timer, factor * blocked,
            factor * beside_others};
  }
};

class Glimpses {
 public:
  // A glimpse needs the right to trace the process.
  [[nodiscard]] bool are_permitted() const noexcept { return seconds_ > 0; }

  // The mean number of threads that have run or waited for a CPU.
  [[nodiscard]] int threads_awake() const noexcept {
    return seconds_ > 0 ? static_cast<int>(std::lround(awake_ / seconds_)) : 0;
  }

  // If the watcher shares a core with a thread, a short sleep ends before a glimpse can see it. So
  // for a thread that was never seen asleep, this and the next function guess the cause from what
  // it does while it is awake.
  [[nodiscard]] Sleep sleep_of(const ThreadEntry& thread) const {
    const auto seen = of_threads_.find(thread.id.thread);
    if (seen != of_threads_.end()) return seen->second.scaled_to(thread.asleep());
    const bool is_on_files = thread.in_kernel_for_files > thread.scheduled.running / 4;
    return is_on_files ? Sleep{.all = thread.asleep(), .on_file = thread.asleep()} : Sleep{};
  }

  // While its first thread sleeps, a process does what its other threads and its children do.
  [[nodiscard]] Sleep sleep_of_process(const ThreadEntry& first, bool is_alone) const {
    constexpr double short_sleep = 0.5e-3;
    if (of_process_.all > 0 || !is_alone) return of_process_.scaled_to(first.asleep());
    const Sleep own = sleep_of(first);
    const bool wakes_often = first.asleep() < short_sleep * first.scheduled.turns;
    return own.all == 0 && wakes_often ? Sleep{.all = first.asleep(), .blocked = first.asleep()}
                                       : own;
  }

  void take(pid_t process, const std::set<pid_t>& helpers, Sampler& sampler) {
    const Nanoseconds time = now();
    const double seconds = in_seconds(time - std::exchange(last_, time));
    int awake = 0;
    std::optional<Activity> of_first;
    Glimpse sleeper;
    for_each_thread_under(process, [&](ThreadId id) {
      const std::optional<Glimpse> own =
          helpers.contains(id.thread) ? std::nullopt : glimpse_of(id);
      if (!own) return;
      if (id.thread == process) of_first = own->activity;
      if (own->activity == Activity::running) return static_cast<void>(++awake);
      if (of_threads_.size() < most_threads || of_threads_.contains(id.thread))
        of_threads_[id.thread].add(own->activity, seconds);
      if (sleeper.activity == Activity::running || own->activity < sleeper.activity) sleeper = *own;
    });
    if (!of_first) return;
    seconds_ += seconds;
    awake_ += awake * seconds;
    if (of_first != Activity::running)
      of_process_.add(awake > 0 ? Activity::running : sleeper.activity, seconds);
    if (sleeper.activity == Activity::on_file) {
      if (!sleeper.file.empty()) files.add(sleeper.file, seconds);
      file_functions.add(sampler.function_of(sleeper.place), seconds);
    } else if (sleeper.activity == Activity::on_timer || awake == 0) {
      sleep_functions.add(sampler.function_of(sleeper.place), seconds);
    }
  }

  Commonest files;
  Commonest file_functions;
  Commonest sleep_functions;

 private:
  static constexpr std::size_t most_threads = 4096;

  double seconds_ = 0;
  double awake_ = 0;  // The seconds of all threads.
  Sleep of_process_;
  std::map<pid_t, Sleep> of_threads_;
  Nanoseconds last_ = now();
};

}  // namespace command
