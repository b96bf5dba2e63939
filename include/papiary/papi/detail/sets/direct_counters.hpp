#pragma once

// A set of the kernel's events that papiary opens, starts and reads itself, where PAPI cannot.

#include <papi.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "papiary/papi/detail/names/domains.hpp"
#include "papiary/papi/detail/names/hybrid.hpp"
#include "papiary/papi/detail/names/kernel_events.hpp"
#include "papiary/papi/detail/sets/recipe.hpp"

namespace papiary::detail {

// The functions return PAPI's statuses, and use `syscall`, which unlike `read` and `close` is no
// point of cancellation. Nothing is ever reset: a value is the difference of two readings.
class DirectCounters {
 public:
  explicit DirectCounters(const Settings& settings) : settings_{settings} {
    const bool whole_cpu = settings.granularity == Granularity::system;
    task_ = whole_cpu ? -1 : settings.attach != Settings::none ? settings.attach : 0;
    cpu_ = whole_cpu && settings.cpu == Settings::none ? sched_getcpu() : settings.cpu;
  }
  DirectCounters(const DirectCounters&) = delete;
  DirectCounters& operator=(const DirectCounters&) = delete;

  // A forked child may have closed its parent's descriptors, and given the numbers to other files.
  ~DirectCounters() {
    if (process_ != getpid()) return;
    for (const Counter& counter : counters_) syscall(SYS_close, counter.descriptor);
  }

  // Whether the kernel allows the settings, before there is any event.
  [[nodiscard]] int try_settings() const {
    return DirectCounters{settings_}.open({"", "", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY}, "");
  }

  // After a failure the object is good only for being destroyed.
  int add(const NamedKernelEvent& event, std::string_view name) {
    if (const int status = open(event, name)) return status;
    const bool hardware = event.type != PERF_TYPE_SOFTWARE;
    has_hardware_ = has_hardware_ || hardware;
    if (multiplexes()) {
      const bool can_be_elsewhere = is_tied() || (hardware && is_hybrid_cpu());
      return can_be_elsewhere && !witness_ ? open_witness() : PAPI_OK;
    }
    if (!hardware) return PAPI_OK;
    // The kernel accepts a group that could fit. Only a run shows that the watchdog leaves room.
    switch_all(PERF_EVENT_IOC_ENABLE);
    switch_all(PERF_EVENT_IOC_DISABLE);
    const int status = take_reading();
    return status == PAPI_ECLOST ? PAPI_ECNFLCT : status;
  }

  // Counts from zero. Enabling the counters comes last, so that little else is counted.
  int start() noexcept {
    if (witness_) witness_->start();
    if (const int status = take_reading()) return status;
    if (const int status = read_witness()) return status;
    for (Counter& counter : counters_) counter.zero = counter.last_turn = counter.now;
    return switch_all(PERF_EVENT_IOC_ENABLE);
  }

  int read(long long* values) noexcept {
    if (const int status = take_reading()) return status;
    if (multiplexes()) return estimate(values);
    for (const Counter& counter : counters_) *values++ = counter.now.count - counter.zero.count;
    if (has_hardware_) note_missed_time(counters_.front());
    return PAPI_OK;
  }

  int stop(long long* values) noexcept {
    const int status = switch_all(PERF_EVENT_IOC_DISABLE);
    if (witness_) witness_->switch_all(PERF_EVENT_IOC_DISABLE);
    return status != PAPI_OK ? status : read(values);
  }

  // Later estimates are of what is counted after the last reading.
  void restart_estimates() noexcept {
    for (Counter& counter : counters_) counter.zero.count = counter.now.count;
  }

  // The nanoseconds, up to the last reading, for which the thread ran and the PMU did not count.
  [[nodiscard]] long long missed() const noexcept { return witness_ ? witness_->missed_ : missed_; }

  void forget_missed() noexcept {
    missed_ = 0;
    if (witness_) witness_->forget_missed();
  }

  // Whether, at the last reading, a multiplexed event was still waiting for its first turn.
  [[nodiscard]] bool lacks_turn() const noexcept { return lacks_turn_; }

 private:
  // The kernel's layout for one event. That of a group has its size in place of the count, and the
  // counts after the times.
  struct Reading {
    long long count = 0;
    long long enabled = 0;  // The nanoseconds for which the event should have been counted,
    long long running = 0;  // and those for which it was.
  };
  static constexpr std::size_t reading_words = 3;

  struct Counter {
    int descriptor;
    Reading now{};
    Reading zero{};
    Reading last_turn{};  // The last reading at which `running` had advanced.
  };

  [[nodiscard]] bool multiplexes() const noexcept { return settings_.multiplex != Multiplex::off; }

  [[nodiscard]] bool is_tied() const noexcept { return cpu_ != Settings::none; }

  // Old kernels cannot read a group that children inherit, and new ones not while a child exits.
  [[nodiscard]] bool reads_as_group() const noexcept {
    return !multiplexes() && !settings_.inherit;
  }

  int open(const NamedKernelEvent& event, std::string_view name) {
    const bool leads = counters_.empty() || multiplexes();
    const Domain domain = domain_of(name, settings_.domain);
    perf_event_attr wanted{};
    wanted.size = sizeof wanted;
    wanted.type = event.type;
    wanted.config = config_of(event, name);
    wanted.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    if (reads_as_group()) wanted.read_format |= PERF_FORMAT_GROUP;
    wanted.disabled = leads;
    wanted.pinned = leads && !multiplexes();
    wanted.exclusive = leads && is_on(qualifier_of(name, ":excl="));
    wanted.inherit = settings_.inherit;
    wanted.exclude_user = !domain_includes(domain, Domain::user);
    wanted.exclude_kernel = !domain_includes(domain, Domain::kernel);
    wanted.exclude_hv = !domain_includes(domain, Domain::supervisor);
    wanted.exclude_guest = !is_on(qualifier_of(name, ":mg="));
    wanted.exclude_host = !wanted.exclude_guest && !is_on(qualifier_of(name, ":mh="));
    if (const auto cpu = whole_number(qualifier_of(name, ":cpu="), 10)) {
      cpu_ = static_cast<long long>(*cpu);
    }

    counters_.reserve(counters_.size() + 1);
    words_.resize(reading_words + counters_.size() + 1);
    const int leader = leads ? -1 : counters_.front().descriptor;
    const long descriptor = syscall(SYS_perf_event_open, &wanted, static_cast<pid_t>(task_),
                                    static_cast<int>(cpu_), leader, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0) return status_of_open(errno);
    counters_.push_back({static_cast<int>(descriptor)});
    return PAPI_OK;
  }

  static int status_of_open(int error) noexcept {
    if (error == EACCES || error == EPERM) return PAPI_EPERM;
    if (error == EMFILE || error == ENFILE) return PAPI_ECOUNT;
    if (error == ENOENT || error == ENODEV || error == EOPNOTSUPP || error == EINVAL) {
      return PAPI_ENOEVNT;
    }
    return error == EBUSY || error == ENOSPC ? PAPI_ECNFLCT : PAPI_ESYS;
  }

  // A multiplexed event cannot tell waiting for its turn from running on another CPU than its own,
  // or on the other kind of core. So one more event, which never waits, shows those.
  int open_witness() {
    Settings pinned = settings_;
    pinned.multiplex = Multiplex::off;
    pinned.cpu = cpu_;
    witness_ = std::make_unique<DirectCounters>(pinned);
    if (is_tied()) return witness_->add({"", "", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY}, "");
    return witness_->add({"", "", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES}, "");
  }

  int switch_all(unsigned long request) const noexcept {
    for (const Counter& counter : counters_) {
      if (syscall(SYS_ioctl, counter.descriptor, request, 0) != 0) return PAPI_ESYS;
      if (!multiplexes()) break;  // The rest of the group follows its leader.
    }
    return PAPI_OK;
  }

  // A pinned group whose counters the kernel has given to somebody else reads as empty.
  int take_reading() noexcept {
    const bool grouped = reads_as_group();
    long long* const words = words_.data();
    const long long* count = grouped ? words + reading_words : words;
    for (Counter& counter : counters_) {
      if (!grouped || &counter == counters_.data()) {
        const long size = syscall(SYS_read, counter.descriptor, words, words_.size() * 8);
        if (size <= 0) return size == 0 ? PAPI_ECLOST : PAPI_ESYS;
      }
      counter.now = {grouped ? *count++ : *count, words[1], words[2]};
    }
    return PAPI_OK;
  }

  // The kernel takes a tied event for enabled while its thread runs on other CPUs too.
  int read_witness() noexcept {
    if (!witness_) return PAPI_OK;
    long long unused = 0;
    if (const int status = witness_->read(&unused)) return status;
    for (Counter& counter : counters_) {
      if (is_tied()) counter.now.enabled = witness_->counters_.front().now.running;
    }
    return PAPI_OK;
  }

  // A set that is tied to a CPU is meant to miss the others. A thousandth is the kernel's rounding.
  void note_missed_time(Counter& leader) noexcept {
    const long long enabled = leader.now.enabled - leader.last_turn.enabled;
    const long long missed = enabled - (leader.now.running - leader.last_turn.running);
    if (missed * 1000 > enabled && !is_tied()) missed_ += missed;
    leader.last_turn = leader.now;
  }

  int estimate(long long* values) noexcept {
    if (const int status = read_witness()) return status;
    const long long longest_wait = 2 * longest_kernel_tick * std::ssize(counters_);
    lacks_turn_ = false;
    for (Counter& counter : counters_) {
      const auto enabled = static_cast<double>(counter.now.enabled - counter.zero.enabled);
      const auto running = static_cast<double>(counter.now.running - counter.zero.running);
      const auto count = static_cast<double>(counter.now.count - counter.zero.count);
      *values++ = running > 0 ? static_cast<long long>(count * enabled / running) : 0;
      lacks_turn_ = lacks_turn_ || (running == 0 && enabled > 0);
      if (counter.now.running != counter.last_turn.running) counter.last_turn = counter.now;
      const bool starved = counter.now.enabled - counter.last_turn.enabled > longest_wait;
      if (starved && missed() == 0) return PAPI_ECLOST;
    }
    return PAPI_OK;
  }

  Settings settings_;
  long long task_;  // These two as perf_event_open takes them.
  long long cpu_;
  std::vector<Counter> counters_;
  std::vector<long long> words_;  // Room for what the kernel gives at one read.
  bool has_hardware_ = false;
  bool lacks_turn_ = false;
  long long missed_ = 0;
  std::unique_ptr<DirectCounters> witness_;
  const pid_t process_ = getpid();
};

}  // namespace papiary::detail
