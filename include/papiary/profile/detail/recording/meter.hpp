#pragma once

// One thread's running counters, read as a profiler's plan lays them out.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

#include "papiary/detail/clock.hpp"
#include "papiary/papi/detail/names/spelling.hpp"
#include "papiary/papi/detail/runtime/lock.hpp"
#include "papiary/profile/detail/recording/plan.hpp"
#include "papiary/profile/detail/recording/quick_clock.hpp"

namespace papiary::detail {

inline std::string cannot_count(std::string_view what, std::string_view reason) {
  return concat({"could not count ", what, ": ", reason});
}

// Whether some other thread could cancel this one.
inline bool may_be_cancelled() noexcept {
#if __has_include(<sys/single_threaded.h>)
  return __libc_single_threaded == 0;
#else
  return true;
#endif
}

class Meter {
 public:
  enum class OnRefusal { throws, carries_on };

  Meter(const Plan& plan, LogMemory& memory)
      : plan_{plan},
        sets_(plan.groups.size()),
        skipped_{memory.zeros<long long>(plan.slots.size()), plan.slots.size()} {}

  [[nodiscard]] Groups counting() const noexcept { return counting_; }
  [[nodiscard]] bool lacks_some() const noexcept { return counting_ != wanted_; }

  // Whether `read_plainly` reads every event that this thread should count.
  [[nodiscard]] bool is_plain() const noexcept {
    return !plan_.subtracts && !lacks_some() && counting_ == (clock_group | plain_group_);
  }

  // Why groups could not be counted.
  [[nodiscard]] const std::set<std::string>& problems(const Lock& /*held*/) const noexcept {
    return problems_;
  }

  // The groups that have missed a part of the thread's work, so that their totals are too low.
  [[nodiscard]] Groups incomplete() const noexcept { return incomplete_; }

  // Starts the groups on this thread. A group that is refused is tried again by `retry`.
  void start(Groups groups, OnRefusal on_refusal) {
    for (std::size_t i = 0; i < sets_.size(); ++i) {
      if ((plan_.groups[i].bit & groups & ~counting_) == 0) continue;
      wanted_ |= plan_.groups[i].bit;
      try {
        start_group(i);
      } catch (const PapiError& error) {
        if (on_refusal == OnRefusal::throws) throw;
        note(i, reason_of(error));
      }
    }
  }

  // A try costs as much as hundreds of regions, so tries after the first few are spaced out.
  void retry() noexcept {
    constexpr long long at_once = 16;
    constexpr long long interval = 50'000'000;
    const long long now = nanoseconds_of(CLOCK_MONOTONIC);
    next_try_ = std::max(next_try_, now - at_once * interval);
    if (now < next_try_) return;
    next_try_ += interval;
    try {
      start(wanted_, OnRefusal::carries_on);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the start is tried again.
    }
  }

  // Any thread may call this, while no thread reads.
  void stop() noexcept {
    for (std::unique_ptr<GroupCounters>& set : sets_) set.reset();
    wanted_ = counting_ = clock_group;
    plain_set_ = nullptr;
    plain_group_ = 0;
    next_try_ = 0;
  }

  // Reads the events, and not the clock. After a failure, call `read` to learn why.
  [[gnu::always_inline]] bool read_plainly(long long* reading) const noexcept {
    if (plain_set_ == nullptr) return true;
    if (may_be_cancelled()) [[unlikely]]
      return read_uncancelled(reading);
    return plain_set_->read_plainly(reading + first_event_metric) == 0;
  }

  // Returns the groups that failed, which count no more until they are started again.
  Groups read(long long* reading, Groups groups) noexcept {
    const NoCancellation whole;
    Groups failed = 0;
    for (std::size_t i = 0; i < sets_.size(); ++i) {
      const Group& group = plan_.groups[i];
      if ((group.bit & groups & counting_ & ~closed_) == 0) continue;
      const Reading outcome = sets_[i]->read({reading + group.first_slot, group.size});
      if (group.multiplexed) reading[turns_slot] = sets_[i]->cpu_time();
      if (outcome == Reading::missed_work) {
        // The visits keep their calls and time, and the report leaves the group's values out.
        if ((incomplete_.fetch_or(group.bit) & group.bit) == 0) explain(i);
      } else if (outcome == Reading::failed && plan_.has_lost_descriptors()) {
        note_closed(i);
      } else if (outcome == Reading::failed) {
        failed |= group.bit;
        give_up(i);
      }
    }
    return failed;
  }

  // The clock and the thread's own events, less what has been skipped.
  Groups read_own(long long* reading) noexcept {
    const Groups failed = read(reading, plan_.per_thread);
    reading[time_metric] = nanoseconds_of(CLOCK_MONOTONIC);
    for (std::size_t i = 0; plan_.subtracts && i < skipped_.size(); ++i) {
      if (plan_.has_overhead(i)) reading[i] -= skipped_[i];
    }
    return failed;
  }

  // The clock alone, as `read_own` gives it.
  [[gnu::always_inline]] long long time() noexcept { return clock_.now() - skipped_[time_metric]; }

  // For each slot, what `skip` has hidden so far.
  [[nodiscard]] const long long* skipped() const noexcept { return skipped_.data(); }

  // What the clock showed at a time that `time` or `read_own` has just given.
  [[nodiscard]] long long on_clock(long long time) const noexcept {
    return time + skipped_[time_metric];
  }

  // Hides from later readings what was counted between `from` and `to`, and `more` besides.
  void skip(const long long* from, long long* to, const long long* more = nullptr) noexcept {
    for (std::size_t i = 0; i < skipped_.size(); ++i) {
      if (!plan_.has_overhead(i) || (plan_.slots[i].group & counting_) == 0) continue;
      skipped_[i] += to[i] - from[i] + (more != nullptr ? more[i] : 0);
      to[i] = from[i];
    }
  }

 private:
  using Reading = GroupCounters::Reading;

  [[gnu::noinline]] bool read_uncancelled(long long* reading) const noexcept {
    const NoCancellation whole;
    return plain_set_->read_plainly(reading + first_event_metric) == 0;
  }

  void start_group(std::size_t i) {
    const Group& group = plan_.groups[i];
    const Lock lock;
    if (plan_.has_lost_descriptors()) {
      // New counters would get the numbers of other threads' closed ones.
      counting_ |= group.bit;
      return note_closed(i);
    }
    const HighDescriptors high;
    if (!sets_[i]) sets_[i] = group.model->twin();
    sets_[i]->start();
    counting_ |= group.bit;

    bool plain = i == 0 && !group.multiplexed && !group.may_miss_work;
    for (const Slot& slot : std::span{plan_.slots}.subspan(group.first_slot, group.size)) {
      plain = plain && !slot.real();
    }
    if (!plain) return;
    plain_set_ = sets_[i].get();
    plain_group_ = group.bit;
  }

  // The visits keep their calls and time, and the report leaves the group's values out.
  void note_closed(std::size_t i) noexcept try {
    closed_ |= plan_.groups[i].bit;
    incomplete_ |= plan_.groups[i].bit;
    plain_set_ = nullptr;
    plain_group_ = 0;
    note(i,
         "the program has closed the counters' file descriptors. Start the profiler after the "
         "program closes descriptors");
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the values are still left out.
  }

  void give_up(std::size_t i) noexcept {
    if (!sets_[i]->can_restart()) return;
    counting_ &= ~plan_.groups[i].bit;
    explain(i);
    sets_[i]->abandon();
  }

  void explain(std::size_t i) noexcept try {
    note(i, sets_[i]->failure());
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the values are still left out.
  }

  void note(std::size_t i, std::string_view reason) {
    const Lock lock;
    problems_.insert(cannot_count(plan_.groups[i].names, reason));
  }

  const GroupCounters* plain_set_ = nullptr;
  Groups plain_group_ = 0;
  Groups wanted_ = clock_group;
  Groups counting_ = clock_group;
  Groups closed_ = 0;  // The groups whose descriptors the program has closed.
  std::atomic<Groups> incomplete_{0};
  const Plan& plan_;
  std::vector<std::unique_ptr<GroupCounters>> sets_;
  std::span<long long> skipped_;
  QuickClock clock_;
  std::set<std::string> problems_;
  long long next_try_ = 0;
};

}  // namespace papiary::detail
