#pragma once

// Has a partial report saved on SIGTERM, and then lets the signal do what it would have done.

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>

#include "papiary/detail/process_wide.hpp"
#include "papiary/profile/detail/running/saver.hpp"

namespace papiary::detail {

class SigtermWatch {
 public:
  [[gnu::visibility("hidden")]] static SigtermWatch& get() noexcept {
    return process_wide<SigtermWatch>("sigterm watch");
  }

  void start(Saver& saver, JobRank place) noexcept {
    grace_ = place.is_alone() ? 0 : time_for_other_ranks;
    if (saver_ != nullptr || !saver.start()) return;
    get().process_ = getpid();  // Through `get`, which `handle` must find ready.
    own_.sa_sigaction = handle;
    saver_ = &saver;
    take_over();
  }

  void stop() noexcept {
    wait_while_dying();
    if (saver_.exchange(nullptr) != nullptr && is_installed()) sigaction(SIGTERM, &hosts_, nullptr);
  }

  // Whether the signal has come. The program may have cut its work short, however it ends.
  [[nodiscard]] bool has_come() const noexcept { return has_come_; }

  // A program that has got the signal must not end with a status of its own meanwhile.
  void wait_while_dying() const noexcept {
    wait_until(2 * longest_save, [&] { return deadline_ == 0; });
  }

 private:
  static constexpr long long longest_save = 10'000 * millisecond;

  // Puts this handler before whatever the program has set. An ignored signal is left alone.
  void take_over() noexcept {
    if (is_installed()) return;
    if (sigaction(SIGTERM, nullptr, &hosts_) != 0 || hosts_.sa_handler == SIG_IGN) return;
    // The host's handler runs inside this one, so this one takes over its mask and flags.
    own_.sa_mask = hosts_.sa_mask;
    own_.sa_flags = SA_SIGINFO | (hosts_.sa_handler != SIG_DFL ? hosts_.sa_flags : SA_RESTART);
    sigaction(SIGTERM, &own_, nullptr);
  }

  [[nodiscard]] bool is_installed() const noexcept {
    struct sigaction now{};
    return sigaction(SIGTERM, nullptr, &now) == 0 && now.sa_sigaction == own_.sa_sigaction;
  }

  // Hidden, so that `get` has been called in this very module, and needs no look-up.
  [[gnu::visibility("hidden")]] static void handle(int number, siginfo_t* info, void* context) {
    const int error = errno;
    SigtermWatch& watch = get();
    watch.has_come_ = true;
    // A later handler of the host's may call this one, and then decides itself what follows.
    const struct sigaction hosts = watch.hosts_;  // The program may set another during the save.
    if (hosts.sa_handler == SIG_DFL && watch.is_installed()) {
      watch.save_and_die();
    } else {
      watch.save();
    }
    errno = error;
    if (hosts.sa_handler == SIG_DFL || hosts.sa_handler == SIG_IGN) return;
    if ((hosts.sa_flags & SA_SIGINFO) == 0) return hosts.sa_handler(number);
    hosts.sa_sigaction(number, info, context);
  }

  // Null in a forked child, which has no saver's thread.
  [[nodiscard]] Saver* own_saver() const noexcept {
    return process_ == getpid() ? saver_.load() : nullptr;
  }

  void save() noexcept {
    Saver* const saver = own_saver();
    if (saver == nullptr) return;
    const unsigned ticket = saver->ask(saved_on_sigterm);
    wait_until(1500 * millisecond, [&] { return saver->has_saved(ticket); });
  }

  // The interrupted thread stays here, so that the program does not go on. But that thread may hold
  // a lock that the saver needs, as malloc's, so it is let go if the save takes long.
  void save_and_die() noexcept {
    Saver* const saver = own_saver();
    const long long now = nanoseconds_of(CLOCK_MONOTONIC);
    if (saver == nullptr) return die();
    if (long long deadline = 0; !deadline_.compare_exchange_strong(deadline, now + longest_save)) {
      if (now >= deadline) die();
      return;
    }
    signal_again_in(longest_save);
    const unsigned ticket = saver->ask(saved_on_sigterm, []() noexcept {
      wait_until(get().grace_, [] { return false; });
      get().die();
    });
    if (wait_until(500 * millisecond, [&] { return saver->has_saved(ticket); })) wait_while_dying();
  }

  // For a save that is stuck. Older C libraries have timer_create in a library of its own.
  static void signal_again_in(long long nanoseconds) noexcept {
    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = SIGTERM;
    int timer = 0;
    const itimerspec once{{}, as_timespec(nanoseconds)};
    if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &event, &timer) == 0)
      syscall(SYS_timer_settime, timer, 0, &once, nullptr);
  }

  void die() noexcept {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGTERM);
    const struct sigaction usual{};
    sigaction(SIGTERM, &usual, nullptr);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    raise(SIGTERM);
    deadline_ = 0;  // The first process of a container outlives the signal.
  }

  std::atomic<Saver*> saver_{nullptr};
  std::atomic<long long> deadline_{0};  // 0 unless the process is about to die.
  std::atomic<long long> grace_{0};
  std::atomic<bool> has_come_{false};
  pid_t process_ = 0;
  struct sigaction hosts_{};
  struct sigaction own_{};
};

}  // namespace papiary::detail
