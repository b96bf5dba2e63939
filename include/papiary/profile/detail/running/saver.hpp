#pragma once

// The thread that saves partial reports. Whoever wants one only posts a semaphore and waits for a
// limited time, so it may be a signal's handler, and a save that is stuck holds nobody up.

#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <string>
#include <utility>

#include "papiary/detail/quiet_thread.hpp"
#include "papiary/profile/detail/running/partial_file.hpp"
#include "papiary/profile/profiler.hpp"

namespace papiary::detail {

// Returns whether `done()` came true in time. A signal's handler may call this.
template <class Predicate>
bool wait_until(long long nanoseconds, Predicate done) noexcept {
  const long long deadline = nanoseconds_of(CLOCK_MONOTONIC) + nanoseconds;
  while (!done() && nanoseconds_of(CLOCK_MONOTONIC) < deadline) poll(nullptr, 0, 1);
  return done();
}

// Never destroyed, since its thread is never joined.
class Saver {
 public:
  explicit Saver(const Profiler& profiler) : profiler_{profiler} { sem_init(&asked_, 0, 0); }

  // Without a `stem` nothing is saved. A file that was saved under another name is removed.
  void aim(const std::string& stem, RankInRun rank, const SaveOptions& options) {
    const std::lock_guard lock{file_mutex_};
    remove_file(lock);
    file_ = PartialFile{stem, rank.place, options.mode};
    rank_ = std::move(rank);
    period_ = stem.empty() ? 0 : options.period;
    has_file_ = !stem.empty();
    sem_post(&asked_);  // So that the thread learns of the new period.
  }

  // Returns whether the thread runs.
  bool start() noexcept {
    if (!has_file_ || ended_) return false;
    if (started_.exchange(true)) return true;
    pthread_t thread{};
    const int error = start_quiet_thread(thread, run, this);
    if (error == 0) return pthread_detach(thread) == 0;
    std::fprintf(stderr, "papiary: no partial report can be saved: pthread_create failed: %s\n",
                 std::strerror(error));
    return started_ = false;
  }

  // What the thread calls after a save that was asked for.
  using Then = void (*)() noexcept;

  // Returns a ticket for `has_saved`. A signal's handler may call these two.
  unsigned ask(const char* reason, Then then = nullptr) noexcept {
    if (!aborting_) reason_ = reason;
    if (then != nullptr) then_ = then;
    const unsigned ticket = ++tickets_;
    sem_post(&asked_);
    return ticket;
  }

  [[nodiscard]] bool has_saved(unsigned ticket) const noexcept { return served_ >= ticket; }

  void save_now(const char* reason) noexcept {
    if (!start()) return;
    const unsigned ticket = ask(reason);
    wait_until(10'000 * millisecond, [&] { return has_saved(ticket); });
  }

  // The launcher answers an abort with SIGTERM, which must not replace the first reason.
  void save_before_abort(const char* reason) noexcept {
    if (!aborting_.exchange(true)) reason_ = reason;
    save_now(reason);
  }

  [[nodiscard]] PartialFile file() {
    const std::lock_guard lock{file_mutex_};
    return file_;
  }

  // Nothing is saved from now on, and the thread ends.
  void end(bool remove_saved_file) noexcept {
    const std::lock_guard lock{file_mutex_};
    ended_ = true;
    sem_post(&asked_);
    if (remove_saved_file) remove_file(lock);
  }

 private:
  static void* run(void* self) noexcept {
    pthread_setname_np(pthread_self(), "papiary-saver");
    static_cast<Saver*>(self)->serve();
    return nullptr;
  }

  void serve() noexcept {
    for (bool last = false; !last;) {
      const long long period = period_;
      const bool is_due = period > 0 ? !wait_for_post(asked_, period) : (sem_wait(&asked_), false);
      last = ended_;
      const unsigned ticket = tickets_;
      if (ticket != served_) {
        save(reason_);
        served_ = ticket;
        if (const Then then = then_.exchange(nullptr)) then();
      } else if (is_due && !aborting_) {
        save("saved periodically, while the run went on");
      }
    }
  }

  void save(const char* reason) noexcept {
    warn_on_exception("no partial report was saved", [&] {
      // Not under the mutex: this waits for papiary's lock, whose holder may be about to call
      // `end`.
      const Report report = ProfilerAccess::report_of_unfinished_run(profiler_);
      const std::lock_guard lock{file_mutex_};
      if (!ended_) file_.save(rank_.stamp(report, reason));
    });
  }

  void remove_file(const std::lock_guard<std::mutex>& /*held*/) noexcept {
    warn_on_exception("a partial report is left", [&] { file_.remove(); });
  }

  const Profiler& profiler_;
  sem_t asked_{};
  std::atomic<const char*> reason_{""};
  std::atomic<Then> then_{nullptr};
  std::atomic<unsigned> tickets_{0};
  std::atomic<unsigned> served_{0};
  std::atomic<long long> period_{0};
  std::atomic<bool> has_file_{false};
  std::atomic<bool> started_{false};
  std::atomic<bool> aborting_{false};
  std::atomic<bool> ended_{false};

  std::mutex file_mutex_;  // Guards the members below, and the file.
  PartialFile file_;
  RankInRun rank_;
};

}  // namespace papiary::detail
