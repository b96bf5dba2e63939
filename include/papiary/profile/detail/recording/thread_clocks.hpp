#pragma once

// The CPU time of every thread of the process, whether or not a profiler knows the thread.

#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <ctime>
#include <optional>
#include <span>
#include <vector>

#include "papiary/detail/clock.hpp"
#include "papiary/papi/detail/runtime/files.hpp"

namespace papiary::detail {

// One reading. Without /proc it has no threads.
class ThreadClocks {
 public:
  struct Thread {
    pid_t id;
    long long nanoseconds;
  };

  [[nodiscard]] std::span<const Thread> threads() const noexcept { return threads_; }

  // The CPU time of the threads that have ended.
  [[nodiscard]] long long of_ended() const noexcept { return of_ended_; }

  [[nodiscard]] std::optional<long long> of(pid_t id) const noexcept {
    const auto thread = std::ranges::lower_bound(threads_, id, {}, &Thread::id);
    if (thread == threads_.end() || thread->id != id) return std::nullopt;
    return thread->nanoseconds;
  }

  // Takes a new reading. Listing the threads is slow, so the old list stays while it is right.
  void update() {
    const long long earlier = of_ended_;
    read();
    if (threads_.size() != count_threads(folder)) {
      list_threads();
      read();
    }
    // A timer tick between a thread's clock and the process's makes `of_ended_` too large. So
    // growth is believed only when two readings agree.
    constexpr long long noise = 10'000;
    constexpr int most_readings = 16;
    for (int i = 1; i < most_readings && of_ended_ > earlier + noise; ++i) {
      const long long last = of_ended_;
      read();
      if (std::abs(of_ended_ - last) <= noise) break;
    }
  }

 private:
  static constexpr const char* folder = "/proc/self/task";

  // Linux's number for a thread's CPU clock. pthread_getcpuclockid would need a pthread_t.
  static clockid_t clock_of(pid_t id) noexcept { return ~id * 8 + 6; }

  void list_threads() {
    threads_.clear();
    for (const pid_t id : numbered_entries(folder)) threads_.push_back({id, 0});
    std::ranges::sort(threads_, {}, &Thread::id);
  }

  // The threads come first: the process's clock has a running thread's time only up to the last
  // tick, or the last read of that thread's clock.
  void read() noexcept {
    long long of_living = 0;
    for (Thread& thread : threads_) {
      timespec time{};
      if (clock_gettime(clock_of(thread.id), &time) != 0) thread.id = 0;
      thread.nanoseconds = time.tv_sec * 1'000'000'000LL + time.tv_nsec;
      of_living += thread.nanoseconds;
    }
    of_ended_ = nanoseconds_of(CLOCK_PROCESS_CPUTIME_ID) - of_living;
    std::erase_if(threads_, [](const Thread& thread) { return thread.id == 0; });
  }

  std::vector<Thread> threads_;  // In the order of their ids.
  long long of_ended_ = 0;
};

}  // namespace papiary::detail
