#pragma once

// What a profiler's threads share: its plan, and a log for each place that a thread can take.

#include <dlfcn.h>

#include <atomic>
#include <memory>
#include <utility>
#include <vector>

#include "papiary/profile/detail/recording/profiler_marker.hpp"
#include "papiary/profile/detail/recording/thread_log.hpp"

namespace papiary::detail {

// Whichever OpenMP run time the program has, if any. It is looked up once: dlsym on a worker would
// wait for ever if the thread that waits for the worker is loading a library.
class OpenMp {
 public:
  // Only omp_get_thread_num is harmless on a thread that OpenMP does not know.
  [[nodiscard]] Seat seat_of_this_thread() const noexcept {
    const int number = thread_number_ != nullptr ? thread_number_() : 0;
    if (number == 0 || level_ == nullptr || ancestor_ == nullptr) return 0;
    Seat team = 0;
    for (int level = 1; level < level_(); ++level) {
      team = (team + static_cast<Seat>(ancestor_(level)) + 1) << 16U;
    }
    return team + static_cast<Seat>(number);
  }

 private:
  template <class Function>
  static Function* find(const char* name) noexcept {
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
  }

  int (*thread_number_)() = find<int()>("omp_get_thread_num");
  int (*level_)() = find<int()>("omp_get_level");
  int (*ancestor_)(int) = find<int(int)>("omp_get_ancestor_thread_num");
};

inline constexpr Seat first_nested_seat = Seat{1} << 16U;

// The profiler, each thread that has a log in it, and each visit that has outlived its thread own
// it together. So a region can end, or be asked for, after its profiler has gone.
class ProfilerState : public std::enable_shared_from_this<ProfilerState> {
 public:
  ProfilerState(Plan chosen, const Mark& functions)
      : plan{std::move(chosen)}, visit_functions{functions} {}

  // Finds this thread a log. It takes the place of one that has ended, so that a new thread for
  // each step counts as one thread, and costs no more memory.
  ThreadLog& join(const Lock& held, Seat seat) {
    ThreadLog* place = nullptr;
    for (const auto& log : logs) {
      if (log->is_mine()) return *log;  // A plugin's copy of these headers was here first.
      if (place == nullptr && log->seat(held) == seat && log->is_vacant(held)) place = log.get();
    }
    // OpenMP does not wait for a thread to end before it fills its seat. Reports add the two up.
    for (const auto& log : logs) {
      if (seat != 0 && log->seat(held) == seat && !log->is_vacant(held)) log->challenge(held);
    }
    if (place == nullptr)
      place =
          logs.emplace_back(std::make_unique<ThreadLog>(*this, plan, visit_functions, seat)).get();
    place->occupy(held, nanoseconds_of(CLOCK_MONOTONIC) - began);
    return *place;
  }

  void reset(const Lock& held) noexcept {
    began = nanoseconds_of(CLOCK_MONOTONIC);
    cpu_at_beginning = nanoseconds_of(CLOCK_PROCESS_CPUTIME_ID);
    out_of_memory = false;
    for (const auto& log : logs) log->forget(held);
  }

  // No thread joins once `open` is null, so the logs can be walked without the lock.
  void close() noexcept {
    {
      const Lock lock;
      open = nullptr;
    }
    for (const auto& log : logs) log->close();
  }

  std::shared_ptr<ProfilerState> held_by_profiler;  // Until the `Profiler` is destroyed.
  Plan plan;
  const Mark visit_functions;
  const OpenMp openmp;
  const pid_t made_in = getpid();
  std::atomic<ProfilerState*> open{this};
  std::atomic<bool> out_of_memory{false};
  std::atomic<bool> gets_marked_regions{false};

  // Guarded by the lock. The first log is that of the thread that made the profiler.
  std::vector<std::unique_ptr<ThreadLog>> logs;
  long long began = nanoseconds_of(CLOCK_MONOTONIC);
  long long cpu_at_beginning = nanoseconds_of(CLOCK_PROCESS_CPUTIME_ID);
};

}  // namespace papiary::detail
