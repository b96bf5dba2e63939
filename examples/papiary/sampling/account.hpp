#pragma once

// The samples of one report: those of a process and all that it starts, from some time on.

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <ctime>
#include <memory>
#include <utility>

#include "sampling/sample_sums.hpp"
#include "sampling/sampled_thread.hpp"

namespace command::sampling {

// The CPU time of a thread, and of all threads and processes that it starts from now on. The kernel
// adds that up, so it has those that were too short to be sampled.
class CpuClock {
 public:
  CpuClock(pid_t thread, Start start) : event_{open_event(inherited(), thread, start)} {}

  [[nodiscard]] double nanoseconds() const noexcept {
    std::uint64_t count = 0;
    return read(event_.get(), &count, sizeof count) > 0 ? static_cast<double>(count) : 0;
  }

 private:
  static perf_event_attr inherited() {
    perf_event_attr event = SampledEvent::cpu_time().attributes;
    event.inherit = 1;
    return event;
  }

  Descriptor event_;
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
  // `zero` is what the clock read, or would have read, at the account's start.
  Account(const SampledEvent& event, pid_t process, std::shared_ptr<const CpuClock> cpu_clock,
          double zero)
      : root{process},
        clock{std::move(cpu_clock)},
        is_of_time_{event.is_time()},
        zero_{zero},
        sums_{no_samples_of(event.metric)} {}

  void add(const Coverage& more) noexcept { coverage_ += more; }

  void add(const CallPath& path, double count) {
    sums_.add(path, is_of_time_ ? count / 1e9 : count);
  }

  void put_in(ReportData& data) const {
    const auto seconds = [](double nanoseconds) { return single(nanoseconds / 1e9, 0); };
    const auto [sampled, lost, in_kernel, watched] = coverage_;
    const double seen = is_of_time_ ? sampled + lost + in_kernel : watched;
    const double all = std::max(seen, clock->nanoseconds() - zero_);
    data.samples = sums_.samples(data.regions);
    data.cpu_time = seconds(all);
    data.unsampled_thread_time = seconds(all - seen);
    // Lost events stand for their share of the CPU time.
    data.unsampled_lost_time =
        seconds(is_of_time_ || lost == 0 ? lost : watched * lost / (sampled + lost));
    if (is_of_time_) data.unsampled_kernel_time = seconds(in_kernel);
  }

  const pid_t root;
  const std::shared_ptr<const CpuClock> clock;

 private:
  bool is_of_time_;
  double zero_;
  Coverage coverage_;
  SampleSums sums_;
};

}  // namespace command::sampling
