#pragma once

// What a profiler's threads share: its plan, and a log for each thread.

#include <atomic>
#include <cstddef>
#include <memory>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/detail/recording/profiler_marker.hpp"
#include "papiary/profile/detail/recording/schedule.hpp"
#include "papiary/profile/detail/recording/thread_log.hpp"

namespace papiary::detail {

struct ThreadsReading {
  ThreadClocks clocks;
  Scheduled own;  // Of the profiler's own thread.
};

// The `Profiler`, each thread that has a log, and each visit that has outlived its thread own the
// state together. So a region can end, or be entered, after its `Profiler` has gone.
class ProfilerState : public std::enable_shared_from_this<ProfilerState> {
 public:
  ProfilerState(Plan chosen, const Mark& functions, const OpenMp& run_time = {})
      : plan{std::move(chosen)}, visit_functions{functions}, openmp{run_time} {}

  struct Guarded {
    std::vector<std::unique_ptr<ThreadLog>> logs;  // The first is that of the profiler's thread.
    Texts labels;
    long long began = nanoseconds_of(CLOCK_MONOTONIC);
    long long cpu_at_beginning = nanoseconds_of(CLOCK_PROCESS_CPUTIME_ID);
    std::optional<ThreadsReading> threads_at_beginning{};
    CpuUse saver{};  // The thread that saves partial reports, whose work is not the program's.
  };

  [[nodiscard]] const Guarded& guarded(const Lock& /*held*/) const noexcept { return guarded_; }

  // Empty under `papiary run`, whose watcher looks at the threads.
  [[nodiscard]] std::optional<ThreadsReading> read_threads() const noexcept try {
    if (plan.counts_all_threads) return std::nullopt;
    // The scheduler has a running thread's time as of the last tick, or the last read of its clock.
    ThreadClocks clocks;
    clocks.update();
    const auto own = scheduled_times("/proc/self/task/" + decimal(own_thread_));
    return own ? std::optional{ThreadsReading{std::move(clocks), *own}} : std::nullopt;
  } catch (const std::bad_alloc&) {
    return std::nullopt;
  }

  // Finds this thread a log. The log of a thread that has ended is used again, so that a new thread
  // for each step counts as one thread, and costs no more memory.
  ThreadLog& join(const Lock& held, OmpNumber number) {
    auto& logs = guarded_.logs;
    ThreadLog* found = nullptr;
    for (const auto& log : logs) {
      if (found == nullptr && log->record.omp_number == number && log->is_vacant(held))
        found = log.get();
    }
    // OpenMP gives a number to a new thread without waiting for the old thread to end. Reports add
    // the two logs up. If the old thread lives on, it releases the number at its next region.
    for (const auto& log : logs) {
      if (number != 0 && log->record.omp_number == number && !log->is_vacant(held)) {
        log->request(held, Requests::release_number);
      }
    }
    if (found == nullptr) {
      found = logs.emplace_back(std::make_unique<ThreadLog>(*this, plan, visit_functions, number))
                  .get();
      if (logs.size() > 1) logs[logs.size() - 2]->record.next = &found->record;
    }
    found->occupy(held, nanoseconds_of(CLOCK_MONOTONIC) - guarded_.began);
    return *found;
  }

  void reset(const Lock& held) noexcept {
    guarded_ = {std::move(guarded_.logs), std::move(guarded_.labels)};
    guarded_.threads_at_beginning = read_threads();
    out_of_memory = false;
    for (const auto& log : guarded_.logs) log->reset(held);
  }

  void take_for_saver(const Lock& /*held*/) noexcept {
    guarded_.saver.begin(nanoseconds_of(CLOCK_MONOTONIC) - guarded_.began);
  }

  void set_label(const Lock& /*held*/, std::string_view name, std::string_view value) {
    guarded_.labels.insert_or_assign(std::string{name}, std::string{value});
  }

  // No thread joins once `open` is null, so the logs can be walked without the lock.
  void close() noexcept {
    {
      const Lock lock;
      open = nullptr;
    }
    for (const auto& log : guarded_.logs) log->close();
  }

  std::shared_ptr<ProfilerState> held_by_profiler;  // Until the `Profiler` is destroyed.
  Plan plan;
  const Mark visit_functions;
  const OpenMp openmp;
  const pid_t made_in = getpid();
  std::atomic<ProfilerState*> open{this};
  std::atomic<bool> out_of_memory{false};
  std::atomic<bool> gets_marked_regions{false};
  std::atomic<bool> got_marked_regions{false};  // At any time so far.
  std::atomic<std::size_t> arrivals{0};         // How many threads have begun to work under others.

 private:
  const pid_t own_thread_ = thread_id();
  Guarded guarded_{.logs = {}, .labels = plan.labels, .threads_at_beginning = read_threads()};
};

}  // namespace papiary::detail
