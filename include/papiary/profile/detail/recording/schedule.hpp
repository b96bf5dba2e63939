#pragma once

// What Linux's scheduler says of a thread: for how long it has run and waited, and where it may
// run.

#include <sched.h>
#include <unistd.h>

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include "papiary/papi/detail/runtime/files.hpp"
#include "papiary/profile/detail/report/placement.hpp"

namespace papiary::detail {

// Its times are in seconds.
struct Scheduled {
  double running = 0;
  double waiting = 0;  // For a CPU.
  double turns = 0;    // How often it has got one.

  [[nodiscard]] double awake() const noexcept { return running + waiting; }

  Scheduled operator-(const Scheduled& earlier) const noexcept {
    return {running - earlier.running, waiting - earlier.waiting, turns - earlier.turns};
  }

  Scheduled& operator+=(const Scheduled& more) noexcept {
    running += more.running;
    waiting += more.waiting;
    turns += more.turns;
    return *this;
  }
};

// `thread` is a folder in /proc. Empty if the thread is gone, or if the kernel does not count.
inline std::optional<Scheduled> scheduled_times(std::string_view thread) {
  long long running = 0;
  long long waiting = 0;
  long long turns = 0;
  const std::string line = start_of_file(concat({thread, "/schedstat"}));
  if (std::sscanf(line.c_str(), "%lld %lld %lld", &running, &waiting, &turns) != 3 || turns == 0)
    return std::nullopt;
  return Scheduled{static_cast<double>(running) / 1e9, static_cast<double>(waiting) / 1e9,
                   static_cast<double>(turns)};
}

// Adds nothing if the thread is gone.
inline void add_allowed_cpus(Cpus& cpus, pid_t thread) {
  cpu_set_t allowed;
  if (sched_getaffinity(thread, sizeof allowed, &allowed) != 0) return;
  for (unsigned cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cpus.insert(static_cast<int>(cpu));
  }
}

}  // namespace papiary::detail
