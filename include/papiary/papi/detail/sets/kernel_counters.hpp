#pragma once

// Native events that papiary has opened with perf_event_open, on one task or on many.

#include <papi.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <span>
#include <vector>

#include "papiary/papi/detail/names/encoding.hpp"
#include "papiary/papi/detail/sets/recipe.hpp"

namespace papiary::detail {

// The kernel's layout for one event. That of a group has its size in place of the count, and the
// counts after the times.
struct KernelReading {
  long long count = 0;
  long long enabled = 0;  // The nanoseconds for which the event should have been counted,
  long long running = 0;  // and those for which it was.
};

// The functions return PAPI's statuses, and use `syscall`, which unlike `read` and `close` is no
// point of cancellation.
class KernelCounters {
 public:
  enum class Schedule {
    pinned,    // As one group, which has its counters all the time or loses them for good.
    in_turns,  // Each event on its own, whenever a counter is free.
  };

  // Counts the tasks and the CPU of the settings.
  KernelCounters(const Settings& settings, Schedule schedule)
      : pinned_{schedule == Schedule::pinned}, inherits_{settings.counts_children()} {
    const bool whole_cpu = settings.granularity == Granularity::system;
    task_ = whole_cpu ? -1 : settings.attach != Settings::none ? settings.attach : 0;
    cpu_ = whole_cpu && settings.cpu == Settings::none ? sched_getcpu() : settings.cpu;
  }
  KernelCounters(const KernelCounters&) = delete;
  KernelCounters& operator=(const KernelCounters&) = delete;

  ~KernelCounters() { close(); }

  // The one CPU on which the events count, or `Settings::none`.
  [[nodiscard]] long long cpu() const noexcept { return cpu_; }
  void tie_to(long long cpu) noexcept { cpu_ = cpu; }

  // For each event, the sum over the tasks at the last `take_reading`.
  [[nodiscard]] const std::vector<KernelReading>& now() const noexcept { return now_; }

  [[nodiscard]] const std::vector<int>& descriptors() const noexcept { return descriptors_; }

  // Reads one task's events through descriptors that another object has opened, and will close.
  void borrow(const std::vector<int>& descriptors) {
    descriptors_ = descriptors;
    now_.resize(descriptors.size());
    words_.resize(reading_words + descriptors.size());
    process_ = 0;
  }

  // Opens one more event, which is not enabled.
  int add(perf_event_attr event) {
    const bool leads = events_.empty() || !pinned_;
    event.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    if (reads_as_group()) event.read_format |= PERF_FORMAT_GROUP;
    event.disabled = leads;
    event.pinned = leads && pinned_;
    event.exclusive = leads && event.exclusive;
    event.inherit = inherits_;
    events_.push_back(event);
    now_.emplace_back();
    words_.resize(reading_words + events_.size());
    const int status = open(event, task_, 0);
    if (status != PAPI_ENOEVNT || !inherits_) return status;
    close();
    return open_all(task_, false);
  }

  // Opens the events on each of these tasks that has not ended, in place of the earlier ones. They
  // are enabled at once, since a thread that is born while they are being enabled may miss that.
  int reopen_on(std::span<const int> tasks) {
    close();
    for (const int task : tasks) {
      const int status = open_all(task, true);
      if (status != PAPI_OK && errno != ESRCH) return status;
    }
    return PAPI_OK;
  }

  int enable() const noexcept { return switch_all(PERF_EVENT_IOC_ENABLE); }
  int disable() const noexcept { return switch_all(PERF_EVENT_IOC_DISABLE); }

  int take_reading() noexcept {
    if (!reads_as_group() || descriptors_.empty()) return add_up_readings();
    if (const int status = read_words(descriptors_.front())) return status;
    const long long* count = words_.data() + reading_words;
    for (KernelReading& reading : now_) reading.count = *count++;
    now_.front().enabled = words_[1];  // The times are the group's, so only its leader has them.
    now_.front().running = words_[2];
    return PAPI_OK;
  }

  // A forked child may have closed its parent's descriptors, and given the numbers to other files.
  void close(std::size_t keep = 0) noexcept {
    for (; descriptors_.size() > keep; descriptors_.pop_back()) {
      if (process_ == getpid()) syscall(SYS_close, descriptors_.back());
    }
  }

 private:
  static constexpr std::size_t reading_words = 3;

  // Old kernels cannot read a group that children inherit, and new ones not while a child exits.
  [[nodiscard]] bool reads_as_group() const noexcept { return pinned_ && !inherits_; }

  // For events that children inherit. The kernel refuses a group a further member if the task has
  // just ended, or if it has swapped the task's events with a child's copies. A new group tells
  // which.
  int open_all(long long task, bool enabled) {
    constexpr int most_tries = 20;
    const std::size_t first = descriptors_.size();
    for (int tries = 1;; ++tries) {
      int status = PAPI_OK;
      for (perf_event_attr event : events_) {
        event.disabled = event.disabled && !enabled;
        if (status == PAPI_OK) status = open(event, task, first);
      }
      if (status == PAPI_OK) return status;
      close(first);
      if (status != PAPI_ENOEVNT || tries == most_tries) return status;
    }
  }

  // `first` is the position that the task's first descriptor has, or gets now.
  int open(perf_event_attr event, long long task, std::size_t first) {
    const int leader = pinned_ && descriptors_.size() > first ? descriptors_[first] : -1;
    descriptors_.push_back(-1);
    descriptors_.back() =
        static_cast<int>(syscall(SYS_perf_event_open, &event, static_cast<pid_t>(task),
                                 static_cast<int>(cpu_), leader, PERF_FLAG_FD_CLOEXEC));
    if (descriptors_.back() >= 0) return PAPI_OK;
    descriptors_.pop_back();
    return status_of_open(errno);
  }

  static int status_of_open(int error) noexcept {
    if (error == EACCES || error == EPERM) return PAPI_EPERM;
    if (error == EMFILE || error == ENFILE) return PAPI_ECOUNT;
    if (error == ENOENT || error == ENODEV || error == EOPNOTSUPP || error == EINVAL) {
      return PAPI_ENOEVNT;
    }
    return error == EBUSY || error == ENOSPC ? PAPI_ECNFLCT : PAPI_ESYS;
  }

  // The rest of a group follows its leader.
  [[nodiscard]] int switch_all(unsigned long request) const noexcept {
    const std::size_t step = pinned_ ? events_.size() : 1;
    for (std::size_t i = 0; i < descriptors_.size(); i += step) {
      if (syscall(SYS_ioctl, descriptors_[i], request, 0) != 0) return PAPI_ESYS;
    }
    return PAPI_OK;
  }

  // A pinned group whose counters the kernel has given to somebody else reads as empty.
  int read_words(int descriptor) noexcept {
    const long size = syscall(SYS_read, descriptor, words_.data(), words_.size() * 8);
    return size > 0 ? PAPI_OK : size == 0 ? PAPI_ECLOST : PAPI_ESYS;
  }

  [[gnu::noinline]] int add_up_readings() noexcept {
    for (KernelReading& sum : now_) sum = {};
    for (std::size_t i = 0; i < descriptors_.size(); ++i) {
      if (const int status = read_words(descriptors_[i])) return status;
      KernelReading& sum = now_[i % now_.size()];
      sum = {sum.count + words_[0], sum.enabled + words_[1], sum.running + words_[2]};
    }
    return PAPI_OK;
  }

  bool pinned_;
  bool inherits_;
  long long task_;  // These two as perf_event_open takes them.
  long long cpu_;
  std::vector<perf_event_attr> events_;
  std::vector<int> descriptors_;  // Those of one task's events, then those of the next.
  std::vector<KernelReading> now_;
  std::vector<long long> words_;  // Room for what the kernel gives at one read.
  pid_t process_ = getpid();      // The one that closes the descriptors.
};

// The time for which a pinned event was enabled and did not count, as on the other kind of core.
class MissedTime {
 public:
  void start_at(const KernelReading& reading) noexcept { last_ = reading; }

  // The nanoseconds since the last reading. A thousandth is the kernel's rounding.
  long long until(const KernelReading& reading) noexcept {
    const long long enabled = reading.enabled - last_.enabled;
    const long long missed = enabled - (reading.running - last_.running);
    last_ = reading;
    return missed * 1000 > enabled ? missed : 0;
  }

 private:
  KernelReading last_;
};

// Cycles, on the PMU that counts `event`. Each kind of a hybrid CPU's cores has a type of its own.
inline perf_event_attr cycles_beside(const perf_event_attr& event) noexcept {
  const unsigned long long pmu = event.type >= PERF_TYPE_MAX && is_hybrid_cpu() ? event.type : 0;
  return kernel_event(PERF_TYPE_HARDWARE, pmu << 32 | PERF_COUNT_HW_CPU_CYCLES);
}

}  // namespace papiary::detail
