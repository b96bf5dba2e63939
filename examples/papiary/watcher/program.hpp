#pragma once

// The process that the command starts, from its fork to its status.

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <optional>
#include <papiary/papi/detail/runtime/files.hpp>
#include <string>
#include <system_error>
#include <vector>

#include "link/requests.hpp"
#include "verbs.hpp"

namespace command {

// Passes on the result of a system call, or throws.
inline int checked(int result, const std::string& call) {
  if (result < 0) throw std::system_error{errno, std::generic_category(), call};
  return result;
}

// Two connected descriptors, for a process and its child.
struct SocketPair {
  SocketPair() {
    int ends[2];
    checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "socketpair");
    parents = Descriptor{ends[0]};
    childs = Descriptor{ends[1]};
  }

  Descriptor parents;
  Descriptor childs;
};

// The words as the null-terminated array that exec takes.
inline std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

// The name by which the kernel knows a process, which an exec changes.
inline std::string kernel_name_of(pid_t process) {
  return std::string{trimmed(start_of_file(concat({"/proc/", decimal(process), "/comm"})))};
}

inline std::string signal_name(int number) {
  constexpr std::pair<int, const char*> names[] = {
      {SIGHUP, "SIGHUP"},   {SIGINT, "SIGINT"},   {SIGQUIT, "SIGQUIT"}, {SIGILL, "SIGILL"},
      {SIGTRAP, "SIGTRAP"}, {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},
      {SIGKILL, "SIGKILL"}, {SIGUSR1, "SIGUSR1"}, {SIGSEGV, "SIGSEGV"}, {SIGUSR2, "SIGUSR2"},
      {SIGPIPE, "SIGPIPE"}, {SIGALRM, "SIGALRM"}, {SIGTERM, "SIGTERM"}, {SIGXCPU, "SIGXCPU"},
      {SIGXFSZ, "SIGXFSZ"}, {SIGPROF, "SIGPROF"}, {SIGSYS, "SIGSYS"}};
  for (const auto& [known, name] : names) {
    if (known == number) return name;
  }
  return "signal " + decimal(number);
}

inline sigset_t set_of(int signal) noexcept {
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  return only;
}

// How the program has ended.
struct Ending {
  int status = 0;
  int signal = 0;          // The one that it died of; 0 if it has exited.
  double peak_memory = 0;  // In bytes, of the process or the largest that it has waited for.
  std::string kernel_name{};

  // The signal that it died of, or that its status stands for; 0 if there is none. A wrapper script
  // passes its program's death on as 128 plus the signal's number.
  [[nodiscard]] int meant_signal() const noexcept {
    return status > 128 && status - 128 <= SIGSYS ? status - 128 : signal;
  }

  [[nodiscard]] std::string text() const {
    return signal != 0 ? signal_name(signal) : decimal(status);
  }

  // Ends the watcher with the same status or signal. It leaves no core file, which could replace
  // the program's.
  [[noreturn]] void imitate() const noexcept {
    if (signal == 0) _exit(status);
    prctl(PR_SET_DUMPABLE, 0);
    std::signal(signal, SIG_DFL);
    const sigset_t only = set_of(signal);
    raise(signal);
    sigprocmask(SIG_UNBLOCK, &only, nullptr);
    _exit(128 + signal);  // The first process of a container outlives the signal.
  }
};

// The process is forked before the watcher changes anything that a process inherits, and waits for
// `release` while its events are opened. From the fork on, the watcher has all signals blocked.
class Program {
 public:
  Program(Words words, Words environment) : name_{words.front()} {
    const std::vector<char*> arguments = pointers_to(words);
    const std::vector<char*> variables = pointers_to(environment);
    SocketPair sockets;
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &usual);
    id_ = checked(fork(), "fork");
    if (id_ == 0) {
      sockets.parents = Descriptor{};
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (char go = 0; read(sockets.childs.get(), &go, 1) != 1) _exit(1);
      sigprocmask(SIG_SETMASK, &usual, nullptr);
      execvpe(arguments.front(), arguments.data(), variables.data());
      const int error = errno;
      send(sockets.childs.get(), &error, sizeof error, MSG_NOSIGNAL);
      _exit(1);
    }
    socket_ = std::move(sockets.parents);
    std::signal(SIGCHLD, SIG_DFL);  // If it were ignored, the status would be lost.
  }

  [[nodiscard]] pid_t id() const noexcept { return id_; }
  [[nodiscard]] int stopped_by() const noexcept { return stopped_by_; }  // A signal, or 0.

  // Throws if the program cannot be run.
  void release() {
    const Descriptor socket = std::move(socket_);
    send(socket.get(), "", 1, MSG_NOSIGNAL);
    if (int error = 0; read(socket.get(), &error, sizeof error) == sizeof error)
      throw std::system_error{error, std::generic_category(), "cannot run " + name_};
  }

  // Empty while the program lives. It also reaps other children, as the first process of a
  // container has to. `last_look` is called while /proc still has the program.
  template <class Look>
  std::optional<Ending> check(Look last_look) {
    for (;;) {
      siginfo_t news{};
      waitid(P_ALL, 0, &news, WEXITED | WSTOPPED | WCONTINUED | WNOHANG | WNOWAIT);
      if (news.si_pid == 0) return std::nullopt;
      const std::string name = kernel_name_of(news.si_pid);
      if (news.si_pid == id_) last_look();
      int status = 0;
      rusage usage{};
      if (wait4(news.si_pid, &status, WUNTRACED | WCONTINUED | WNOHANG, &usage) != id_) continue;
      stopped_by_ = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
      const double memory = 1024 * static_cast<double>(usage.ru_maxrss);
      if (WIFEXITED(status)) return Ending{WEXITSTATUS(status), 0, memory, name};
      if (WIFSIGNALED(status)) return Ending{0, WTERMSIG(status), memory, name};
    }
  }

 private:
  std::string name_;
  pid_t id_ = 0;
  int stopped_by_ = 0;
  Descriptor socket_;
};

}  // namespace command
