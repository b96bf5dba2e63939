#pragma once

// What the programs that check exact budgets share.

#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <stdexcept>

namespace papiary::test {

inline bool over_budget = false;

inline void show(const char* what, double figure) { std::printf("%-66s %8.1f\n", what, figure); }

inline void check_budget(const char* what, double figure, double budget) {
  const bool holds = figure <= budget;
  std::printf("%-66s %8.1f  %s %g\n", what, figure, holds ? "within" : "OVER", budget);
  over_budget = over_budget || !holds;
}

/// For a budget that docs/performance.md lists as missed: the figure must not grow past `limit`.
inline void check_missed_budget(const char* what, double figure, double budget, double limit) {
  if (figure <= budget || figure > limit) return check_budget(what, figure, budget);
  std::printf("%-66s %8.1f  MISSES %g, and may not pass %g\n", what, figure, budget, limit);
}

/// How often a child stops under ptrace from its call of `begin_trace` to its end.
template <class Function>
long traced_stops(decltype(PTRACE_SYSCALL) request, Function function) {
  std::fflush(stdout);
  const pid_t child = fork();
  if (child == 0) {
    function([] {
      if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) != 0) _exit(1);
      raise(SIGSTOP);
    });
    _exit(0);
  }
  long stops = 0;
  int status = 0;
  for (; waitpid(child, &status, 0) == child && WIFSTOPPED(status); ++stops) {
    ptrace(request, child, nullptr, nullptr);
  }
  if (status != 0) throw std::runtime_error{"the traced child failed"};
  return stops;
}

}  // namespace papiary::test
