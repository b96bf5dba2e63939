#pragma once

// Sees to it that a signal for the command reaches the program, and only once.
//
// A terminal or a launcher signals the whole process group, in which the program has got the signal
// already. The watcher cannot tell that from a signal for itself alone. So the group has a third
// process, the bystander, which only tells whether it has got the signal too.

#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <optional>
#include <vector>

#include "watcher/program.hpp"

namespace command {

class SignalRelay {
 public:
  // The caller must have blocked all signals.
  explicit SignalRelay(pid_t program) : program_{program} {
    SocketPair sockets;
    bystander_ = checked(fork(), "fork");
    if (bystander_ == 0) stand_by(sockets.childs.get());
    socket_ = std::move(sockets.parents);
    sigset_t all;
    sigfillset(&all);
    signals_ = Descriptor{checked(signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK), "signalfd")};
  }

  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;
  ~SignalRelay() { dismiss_bystander(); }

  [[nodiscard]] int descriptor() const noexcept { return signals_.get(); }

  // Deals with signals that have come for the program, and returns them. It takes only a few, so
  // that a stream of them leaves time for other work.
  std::vector<int> pass_on_some() {
    constexpr int most = 8;
    std::vector<int> numbers;
    for (int i = 0; i < most; ++i) {
      const std::optional<signalfd_siginfo> signal = next();
      if (!signal) break;
      const auto number = static_cast<int>(signal->ssi_signo);
      const bool is_for_group = went_to_group(number);
      if (!is_for_group && static_cast<pid_t>(signal->ssi_pid) == program_) {
        // The program has signalled its parent. Without the command, that would be the watcher's
        // parent.
        if (getppid() != 0) kill(getppid(), number);
        continue;
      }
      if (!is_for_group || getpgid(program_) != getpgrp()) send_to_program(*signal);
      if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU) is_asked_to_stop_ = true;
      if (number == SIGCONT) is_asked_to_stop_ = false;
      numbers.push_back(number);
    }
    return numbers;
  }

  // The signals that have come too late to be passed on.
  [[nodiscard]] std::vector<int> unread() const {
    std::vector<int> numbers;
    while (const auto signal = next()) numbers.push_back(static_cast<int>(signal->ssi_signo));
    return numbers;
  }

  // Stops the watcher too if the program has stopped on Ctrl-Z or the like, since a shell waits for
  // the command to stop. If only the program got the signal, only it will be continued, so the
  // watcher runs on.
  void follow_stop(int number) {
    if (number == 0 || !std::exchange(is_asked_to_stop_, false)) return;
    const sigset_t only = set_of(number);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &only, nullptr);
    sigprocmask(SIG_BLOCK, &only, nullptr);
  }

  // Call it once the program has ended. The bystander would otherwise kill the program's id, which
  // may be another process's by then.
  void dismiss_bystander() noexcept {
    if (waitpid(bystander_, nullptr, WNOHANG) != 0) return;
    kill(bystander_, SIGKILL);
    waitpid(bystander_, nullptr, 0);
  }

 private:
  [[nodiscard]] std::optional<signalfd_siginfo> next() const noexcept {
    for (signalfd_siginfo signal{}; read(descriptor(), &signal, sizeof signal) == sizeof signal;) {
      if (!is_watchers_own(signal)) return signal;
    }
    return std::nullopt;
  }

  // Whether the signal is about the watcher itself: from its children, from its writes, or from the
  // timer of a profiler that is preloaded.
  static bool is_watchers_own(const signalfd_siginfo& signal) noexcept {
    const auto number = static_cast<int>(signal.ssi_signo);
    if (signal.ssi_code == SI_KERNEL)
      return number == SIGPROF || number == SIGVTALRM || number == SIGXCPU;
    return signal.ssi_code > 0 || signal.ssi_code == SI_TIMER ||
           static_cast<pid_t>(signal.ssi_pid) == getpid();
  }

  void send_to_program(const signalfd_siginfo& signal) const noexcept {
    const auto number = static_cast<int>(signal.ssi_signo);
    sigval value{};
    std::memcpy(&value, &signal.ssi_ptr, sizeof value);
    signal.ssi_code == SI_QUEUE ? sigqueue(program_, number, value) : kill(program_, number);
  }

  // A second signal of the same number may have merged with the first in the bystander, and would
  // pass for one to the watcher alone. So it merges here too.
  [[nodiscard]] bool went_to_group(int number) const noexcept {
    if (!bystander_has(number)) return false;
    while (number < SIGRTMIN && take_pending(number, 0) && bystander_has(number)) {
    }
    return true;
  }

  static bool take_pending(int number, Nanoseconds patience) noexcept {
    const sigset_t only = set_of(number);
    const timespec time{0, patience};
    return sigtimedwait(&only, nullptr, &time) == number;
  }

  [[nodiscard]] bool bystander_has(int number) const noexcept {
    bool has = false;
    return send(socket_.get(), &number, sizeof number, MSG_NOSIGNAL) == sizeof number &&
           read(socket_.get(), &has, sizeof has) == sizeof has && has;
  }

  [[noreturn]] void stand_by(int socket) const noexcept {
    // Whoever signals by the name "papiary" means the command, and must not find this process too.
    prctl(PR_SET_NAME, "bystander");
    std::memset(program_invocation_name, ' ', std::strlen(program_invocation_name));
    for (const int descriptor : numbered_entries("/proc/self/fd")) {
      if (descriptor != socket) close(descriptor);
    }
    for (int number = 0; read(socket, &number, sizeof number) == sizeof number;) {
      // A scheduler may signal the processes of a job one by one. A second SIGTERM does most harm.
      const bool has = take_pending(number, number == SIGTERM ? second / 50 : second / 1000);
      send(socket, &has, sizeof has, MSG_NOSIGNAL);
    }
    // The watcher was killed. The kernel ends the program then, unless that has changed its user.
    kill(program_, SIGKILL);
    _exit(0);
  }

  pid_t program_;
  pid_t bystander_ = 0;
  Descriptor socket_;
  Descriptor signals_;
  bool is_asked_to_stop_ = false;
};

}  // namespace command
