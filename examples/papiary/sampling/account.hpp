#pragma once

// The samples of one report: those of a process and all that it starts, from some time on.

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <ctime>
#include <memory>
#include <utility>
#include <vector>

#include "sampling/sample_sums.hpp"
#include "sampling/sampled_thread.hpp"
#include "sampling/team_sums.hpp"

namespace command::sampling {

// What a thread counts from now on, with all threads and processes that it starts. The kernel adds
// that up, so it includes the threads that were not sampled.
class Totals {
 public:
  struct Reading {
    double cpu_time = 0;  // In nanoseconds.
    double events = 0;
  };

  // `event` is null for the CPU time alone.
  Totals(pid_t thread, Start start, const SampledEvent* event)
      : cpu_time_{open_inherited(SampledEvent::cpu_time(), thread, start)},
        events_{event != nullptr ? open_inherited(*event, thread, start) : Descriptor{}} {}

  [[nodiscard]] Reading read() const noexcept { return {count_of(cpu_time_), count_of(events_)}; }

 private:
  static Descriptor open_inherited(SampledEvent event, pid_t thread, Start start) {
    event.attributes.inherit = 1;
    return open_event(event.attributes, thread, start);
  }

  static double count_of(const Descriptor& event) noexcept {
    std::uint64_t count = 0;
    return ::read(event.get(), &count, sizeof count) > 0 ? static_cast<double>(count) : 0;
  }

  Descriptor cpu_time_;
  Descriptor events_;
};

// In nanoseconds, without that of its children; 0 if it is gone.
inline double cpu_time_of(pid_t process) noexcept {
  clockid_t clock = 0;
  timespec time{};
  if (clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec * second + time.tv_nsec);
}

class Account {
 public:
  // `zero` is what the totals read, or would have read, at the account's start.
  Account(const SampledEvent& event, pid_t process, std::shared_ptr<const Totals> counters,
          Totals::Reading zero)
      : root{process},
        totals{std::move(counters)},
        is_of_time_{event.is_time()},
        zero_{zero},
        sums_{no_samples_of(event.metric)} {}

  void add(const Coverage& more) noexcept { coverage_ += more; }

  // A thread's time in the kernel goes with its next sample, which is likely to be of the same
  // work.
  void add(pid_t thread, const CallPath& path, const Coverage& covered) {
    sums_.add(path, is_of_time_ ? covered.sampled / 1e9 : covered.sampled);
    if (is_of_time_) team.add(thread, path, (covered.sampled + covered.in_kernel) / 1e9);
  }

  void put_in(ReportData& data) const {
    const auto seconds = [](double nanoseconds) { return single(nanoseconds / 1e9, 0); };
    const auto [sampled, lost, in_kernel, watched] = coverage_;
    const double seen = is_of_time_ ? sampled + lost + in_kernel : watched;
    const Totals::Reading counted = totals->read();
    const double all = std::max(seen, counted.cpu_time - zero_.cpu_time);
    team.add_excesses(data.samples.emplace(sums_.samples(data.regions)).functions);
    data.cpu_time = seconds(all);
    data.unsampled_thread_time = seconds(all - seen);
    // Lost events stand for their share of the CPU time.
    data.unsampled_lost_time =
        seconds(is_of_time_ || lost == 0 ? lost : watched * lost / (sampled + lost));
    if (is_of_time_) {
      data.unsampled_kernel_time = seconds(in_kernel);
    } else {
      data.event_total = single(std::max(sampled + lost, counted.events - zero_.events), 0);
    }
  }

  const pid_t root;
  const std::shared_ptr<const Totals> totals;
  TeamSums team;

 private:
  bool is_of_time_;
  Totals::Reading zero_;
  Coverage coverage_;
  SampleSums sums_;
};

// An account is kept up for as long as somebody holds it.
class Accounts {
 public:
  std::shared_ptr<Account> open(const SampledEvent& event, pid_t root,
                                std::shared_ptr<const Totals> totals, Totals::Reading zero) {
    auto account = std::make_shared<Account>(event, root, std::move(totals), zero);
    std::erase_if(all_, [](const auto& old) { return old.expired(); });
    all_.push_back(account);
    return account;
  }

  // Adds to each account whose root is one of these processes.
  template <class... What>
  void add(const std::vector<pid_t>& lineage, const What&... what) const {
    for (const std::weak_ptr<Account>& known : all_) {
      const std::shared_ptr<Account> account = known.lock();
      if (account && std::ranges::count(lineage, account->root) > 0) account->add(what...);
    }
  }

 private:
  std::vector<std::weak_ptr<Account>> all_;
};

}  // namespace command::sampling
