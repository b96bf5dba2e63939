#pragma once

// The test's own process: its children, descriptors, memory and rights.

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <boost/test/results_collector.hpp>
#include <boost/test/unit_test.hpp>
#include <filesystem>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

namespace papiary::test {

template <class Function>
pid_t fork_to(Function function) {
  std::cout.flush();
  const pid_t child = fork();
  if (child != 0) return child;
  namespace utf = boost::unit_test;
  const auto& results = utf::results_collector.results(utf::framework::current_test_case_id());
  const auto failed_before = results.p_assertions_failed.get();
  try {
    function();
  } catch (const std::exception& error) {
    BOOST_ERROR("the child threw: " << error.what());
  }
  std::cout.flush();
  _exit(results.p_assertions_failed == failed_before ? 0 : 1);
}

inline bool succeeded(pid_t child) {
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

/// Runs `function` in a forked child, whose failed assertions fail the case.
template <class Function>
void in_child(Function function) {
  BOOST_TEST(succeeded(fork_to(function)));
}

inline long open_descriptors() {
  return std::distance(std::filesystem::directory_iterator{"/proc/self/fd"}, {});
}

/// The descriptors of perf_event's counters.
inline std::vector<int> counter_descriptors() {
  std::vector<int> counters;
  for (const auto& entry : std::filesystem::directory_iterator{"/proc/self/fd"}) {
    std::error_code closed;
    if (read_symlink(entry, closed) != "anon_inode:[perf_event]") continue;
    counters.push_back(std::stoi(entry.path().filename()));
  }
  return counters;
}

/// While it lives, the process can open only so many more descriptors.
class DescriptorLimit {
 public:
  explicit DescriptorLimit(int room) {
    getrlimit(RLIMIT_NOFILE, &usual_);
    std::vector<int> free(static_cast<std::size_t>(room) + 1);
    for (int& descriptor : free) descriptor = dup(STDOUT_FILENO);
    for (const int descriptor : free) close(descriptor);
    const rlimit lowered{static_cast<rlim_t>(free.back()), usual_.rlim_max};
    setrlimit(RLIMIT_NOFILE, &lowered);
  }
  ~DescriptorLimit() { setrlimit(RLIMIT_NOFILE, &usual_); }

 private:
  rlimit usual_{};
};

inline void pin_to(int cpu) {
  cpu_set_t only{};
  CPU_SET(static_cast<std::size_t>(cpu), &only);
  BOOST_REQUIRE(sched_setaffinity(0, sizeof only, &only) == 0);
}

/// From now on the process gets this error from perf_event_open, as in a container.
inline void forbid_perf_event_open(unsigned error) {
  sock_filter steps[] = {{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)},
                         {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, SYS_perf_event_open},
                         {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | error},
                         {BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW}};
  const sock_fprog program{std::size(steps), steps};
  BOOST_REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  BOOST_REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
}

inline void become_ordinary_user() {
  constexpr uid_t nobody = 65534;
  if (geteuid() == 0 && setuid(nobody) != 0) throw std::runtime_error{"setuid failed"};
}

}  // namespace papiary::test
