#pragma once

// A rank that has failed cannot tell a rank that waits for it from one that is only slow. So it
// says early what has happened, and ends the job late. It is inside MPI while it waits, so the time
// is kept by a thread that calls no MPI.

#include <pthread.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <mutex>
#include <optional>
#include <utility>

#include "papiary/detail/abort_hook.hpp"
#include "papiary/detail/quiet_thread.hpp"
#include "papiary/mpi/detail/hang_limit.hpp"
#include "papiary/mpi/detail/known_rank.hpp"
#include "papiary/mpi/detail/last_words.hpp"

namespace papiary::detail {

/// Unless the watch is destroyed in time, it prints the failure after 5 s, and exits the process at
/// the hang limit. It does not use operator new, since the failure may be that memory has run out.
class HangWatch {
 public:
  /// Without a failure, the watch does nothing.
  [[gnu::cold]] explicit HangWatch(std::exception_ptr failure) noexcept
      : failure_{std::move(failure)} {
    if (!failure_) return;
    const int error = start_quiet_thread(thread_, run, this);
    has_thread_ = error == 0;
    if (!has_thread_) report_unwatched(failure_, error);
  }

  HangWatch(const HangWatch&) = delete;
  HangWatch& operator=(const HangWatch&) = delete;

  ~HangWatch() {
    if (!has_thread_) return;
    {
      const std::lock_guard lock{mutex_};
      ended_ = true;
    }
    end_.notify_one();
    pthread_join(thread_, nullptr);
  }

  /// A rank without a watch must still go on to meet the others. It prints its failure at once, in
  /// case the job hangs.
  static void report_unwatched(const std::exception_ptr& failure, int error) noexcept {
    const int rank = known_rank();
    print_failure(rank, failure,
                  "papiary cannot start the thread that keeps the hang limit, so this rank waits "
                  "for the others without one");
    print_line(rank, std::strerror(error), "caused by: ");
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr Seconds silent_time{5};

  static void* run(void* self) noexcept {
    static_cast<HangWatch*>(self)->watch();
    return nullptr;
  }

  void watch() noexcept {
    const bool announces = !limit_ || *limit_ > silent_time;
    if (announces) {
      if (ends_within(silent_time)) return;
      announce();
    }
    if (!ends_within(limit_)) end_job();
    if (announces) print_line(rank_, "this rank no longer waits, and the job goes on");
  }

  // The time counts from the start of the watch. Without a time, this waits for the end.
  [[nodiscard]] bool ends_within(std::optional<Seconds> time) {
    std::unique_lock lock{mutex_};
    const auto has_ended = [&] { return ended_; };
    if (time) return end_.wait_until(lock, start_ + *time, has_ended);
    end_.wait(lock, has_ended);
    return true;
  }

  void announce() const noexcept {
    char outlook[192] = "PAPIARY_HANG_LIMIT is off, so this rank waits without a limit";
    if (limit_) {
      std::snprintf(
          outlook, sizeof outlook,
          "This rank ends the job if they have not met within %g s. To change that limit, "
          "set PAPIARY_HANG_LIMIT to a time such as 30s or 2h, or to off",
          limit_->count());
    }
    char remark[320];
    std::snprintf(remark, sizeof remark,
                  "the other ranks have not all come in the %g s since this failure. %s",
                  silent_time.count(), outlook);
    print_failure(rank_, failure_, remark);
  }

  [[noreturn]] void end_job() const noexcept {
    char remark[128];
    std::snprintf(remark, sizeof remark,
                  "the ranks have not all met within %g s of this failure, so the job is ended",
                  limit_.value_or(Seconds{}).count());
    print_last_words(rank_, failure_, remark);
    save_before_abort("saved at the hang limit");
    std::_Exit(EXIT_FAILURE);  // The launcher then ends the other ranks.
  }

  std::exception_ptr failure_;
  int rank_ = known_rank();
  std::optional<Seconds> limit_ = hang_limit().get();
  Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  std::condition_variable end_;
  bool ended_ = false;
  bool has_thread_ = false;
  pthread_t thread_{};
};

}  // namespace papiary::detail
