#pragma once

// The sampling event of one thread, and what each of its samples stands for.

#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdint>
#include <optional>
#include <random>
#include <system_error>
#include <utility>

#include "sampling/ring.hpp"
#include "sampling/sampled_event.hpp"

namespace command::sampling {

// Where a count of the sampled event has gone, in the event's units.
struct Coverage {
  double sampled = 0;
  double lost = 0;
  double in_kernel = 0;  // Only of CPU time. An ordinary user may not sample in the kernel.
  double watched = 0;    // The nanoseconds for which a thread ran with its event.

  Coverage& operator+=(const Coverage& more) noexcept {
    sampled += more.sampled;
    lost += more.lost;
    in_kernel += more.in_kernel;
    watched += more.watched;
    return *this;
  }
};

// When an event starts: at once, or at the exec of the program that still waits to be released.
enum class Start { now, at_exec };

// Throws `std::system_error`.
inline Descriptor open_event(perf_event_attr event, pid_t thread, Start start) {
  event.disabled = event.enable_on_exec = start == Start::at_exec ? 1 : 0;
  const long number = syscall(SYS_perf_event_open, &event, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (number < 0) throw std::system_error{errno, std::generic_category()};
  return Descriptor{static_cast<int>(number)};
}

class SampledThread {
 public:
  SampledThread(const SampledEvent& event, pid_t thread, Start start, double period,
                std::size_t ring_size)
      : id{thread},
        is_of_time_{event.is_time()},
        period_{around(period)},
        event_{open_event(for_sampling(event, period_), thread, start)},
        ring_{event_.get(), ring_size} {}

  [[nodiscard]] int descriptor() const noexcept { return event_.get(); }
  [[nodiscard]] Ring& ring() noexcept { return ring_; }

  void note(Loss loss) noexcept { lost_records_ += static_cast<double>(loss.records); }

  // The kernel has stopped the event until its next tick, so the period must grow at once.
  void note(Throttle /*throttle*/) noexcept {
    if (is_of_time_) return;
    slowdown_ = std::min(2 * slowdown_, 256.0);
    samples_ = samples_for_each_period;
  }

  // A sample stands for the count since the one before, unless samples in between were dropped.
  Coverage weigh(const Sample& sample) noexcept {
    const double step = std::max(0.0, static_cast<double>(sample.count) - count_);
    Coverage covered = skip(has_gap(step) ? step - period_ : 0);
    covered.sampled = step - covered.lost - covered.in_kernel;
    count_ += covered.sampled;
    begun_period_ = 0;
    ++samples_;
    of_period_ += covered;
    return covered;
  }

  // What has been counted since the last sample, apart from the period that is under way.
  Coverage settle() noexcept {
    std::uint64_t reading[2] = {};  // The count, and the time for which it ran.
    if (read(descriptor(), reading, sizeof reading) != sizeof reading) return {};
    const double step = static_cast<double>(reading[0]) - count_;
    Coverage covered = skip(has_gap(step) ? step - std::fmod(step, period_) : 0);
    const auto watched = static_cast<double>(reading[1]);
    covered.watched = watched - std::exchange(watched_, watched);
    return covered;
  }

  // With one period throughout, all samples could fall in the same part of a loop. A thread that is
  // mostly in the kernel, as in an MPI that yields, gets a shorter period, and so enough samples.
  void vary_period(double wanted) noexcept {
    constexpr double most_speed_up = 4;
    const double passed = of_period_.sampled + of_period_.in_kernel;
    if (samples_ < samples_for_each_period &&
        passed < most_speed_up * samples_for_each_period * period_)
      return;
    const double next =
        around(slowdown_ * wanted * std::max(1 / most_speed_up, of_period_.sampled / passed));
    samples_ = 0;
    of_period_ = {};
    auto period = static_cast<std::uint64_t>(next);
    if (ioctl(descriptor(), PERF_EVENT_IOC_PERIOD, &period) == 0)
      begun_period_ = std::exchange(period_, next);
  }

  pid_t id;
  bool has_ended = false;

 private:
  static constexpr int samples_for_each_period = 24;

  static double around(double period) noexcept {
    static std::minstd_rand random{static_cast<unsigned>(now())};
    return std::round(period * std::uniform_real_distribution{0.75, 1.25}(random));
  }

  // A new thread may have most of its page faults in its first milliseconds. So for other events
  // than time, each record wakes the watcher, also that of a birth.
  static perf_event_attr for_sampling(const SampledEvent& sampled, double period) noexcept {
    perf_event_attr event = sampled.attributes;
    event.sample_period = static_cast<std::uint64_t>(period);
    if (!sampled.is_time()) event.wakeup_watermark = event.watermark = 1;
    ask_for_records(event);
    return event;
  }

  // Whether samples were dropped within that count. A PMU's sample may just have come late.
  [[nodiscard]] bool has_gap(double step) const noexcept {
    return step > 1.5 * period_ + begun_period_ && (is_of_time_ || lost_records_ > 0);
  }

  // Accounts for a count that has no sample: as lost if the kernel has dropped records, or else as
  // time in the kernel.
  Coverage skip(double count) noexcept {
    count_ += count;
    const double records = std::exchange(lost_records_, 0);
    const double their_period = begun_period_ > 0 ? begun_period_ : period_;
    const double lost = is_of_time_ ? std::min(count, records * their_period) : count;
    return {.lost = lost, .in_kernel = count - lost};
  }

  bool is_of_time_;
  double period_;
  double slowdown_ = 1;
  double begun_period_ = 0;  // The period before a change, until the next sample.
  double count_ = 0;         // The part of the event's count that has been accounted for.
  double watched_ = 0;       // The same for the time for which it has run.
  double lost_records_ = 0;
  int samples_ = 0;  // This and `of_period_` are since the period was last changed.
  Coverage of_period_;
  Descriptor event_;
  Ring ring_;
};

}  // namespace command::sampling
