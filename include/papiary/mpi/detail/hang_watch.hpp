#pragma once

// Ends the job when a rank that has failed waits too long for the others. That rank is inside MPI
// while it waits, so the time is kept by a thread that calls no MPI.

#include <mpi.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "papiary/detail/abort_hook.hpp"
#include "papiary/detail/process_wide.hpp"
#include "papiary/mpi/detail/last_words.hpp"
#include "papiary/mpi/detail/runtime.hpp"

namespace papiary::detail {

struct HangPolicy {
  std::atomic<double> limit_seconds{0};  // 0 until the program sets a limit.
  std::atomic<int> rank{-1};             // Kept, since a thread that fails may not call MPI.

  void note_rank() noexcept {
    if (rank < 0 && this_thread_may_call_mpi()) rank = world_rank();
  }
};

inline HangPolicy& hang_policy() noexcept { return process_wide<HangPolicy>("hang policy"); }

/// Prints the failure and exits the process, unless the watch is destroyed within the limit.
class HangWatch {
 public:
  HangWatch(std::exception_ptr failure, std::chrono::duration<double> limit)
      : failure_{std::move(failure)}, thread_{[this, limit] { watch(limit); }} {}

  HangWatch(const HangWatch&) = delete;
  HangWatch& operator=(const HangWatch&) = delete;

  ~HangWatch() {
    {
      const std::lock_guard lock{mutex_};
      ended_ = true;
    }
    end_.notify_one();
    thread_.join();
  }

 private:
  void watch(std::chrono::duration<double> limit) {
    std::unique_lock lock{mutex_};
    if (end_.wait_for(lock, limit, [&] { return ended_; })) return;
    char remark[128];
    std::snprintf(remark, sizeof remark,
                  "the ranks have not all met within %g s of this failure, so the job is ended",
                  limit.count());
    print_last_words(hang_policy().rank, failure_, remark);
    save_before_abort("saved in abort_job_on_hang");
    std::_Exit(EXIT_FAILURE);  // The launcher then ends the other ranks.
  }

  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable end_;
  bool ended_ = false;
  std::thread thread_;  // Last, since the thread uses the other members.
};

/// Null if the program has set no limit. Also null if no thread can be started, since the rank must
/// still go on to meet the others; the failure is then printed at once, in case the job hangs.
[[gnu::cold]] inline std::unique_ptr<HangWatch> watch_for_hang(
    const std::exception_ptr& failure) noexcept {
  const std::chrono::duration<double> limit{hang_policy().limit_seconds.load()};
  if (limit.count() == 0) return nullptr;
  hang_policy().note_rank();
  try {
    return std::make_unique<HangWatch>(failure, limit);
  } catch (const std::exception& reason) {
    char remark[256];
    std::snprintf(remark, sizeof remark,
                  "abort_job_on_hang cannot start its thread (%s), so this rank waits for the "
                  "others without a limit",
                  reason.what());
    print_last_words(hang_policy().rank, failure, remark);
    return nullptr;
  }
}

}  // namespace papiary::detail
