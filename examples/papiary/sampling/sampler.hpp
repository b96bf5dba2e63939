#pragma once

// Samples the program's threads and child processes from outside. This is all that the watcher
// sees of sampling.

#include <sys/types.h>

#include <cstdint>
#include <map>
#include <memory>
#include <papiary/profile/detail/report/report_data.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace command {

namespace sampling {
class Account;
class Collector;
}  // namespace sampling

// The samples of one report. It is null if nothing is sampled.
using SampleAccount = std::shared_ptr<sampling::Account>;

// In the /proc of another PID namespace, the threads that are listed would be other programs'.
bool is_own_proc();

// The seconds that one thread's samples stand for.
struct ThreadSamples {
  double working = 0;
  double spinning = 0;  // In OpenMP's run time.
  double in_mpi = 0;
  double serial = 0;  // The part of the work that is outside all parallel regions.
  bool is_of_openmp = false;
};

using SamplesByThread = std::map<pid_t, ThreadSamples>;

// Where a thread is that does not run.
struct SleepingThread {
  pid_t process = 0;
  std::uint64_t stack_pointer = 0;
  std::uint64_t address = 0;
};

class Sampler {
 public:
  // Reads PAPIARY_SAMPLE. The program has not been released yet. `obstacle` is empty, or says why
  // the kernel would take the program's events away.
  Sampler(pid_t program, std::string_view obstacle);
  ~Sampler();

  // That of one of the program's processes and all that it starts, since its own start.
  SampleAccount account_of(pid_t process);

  // For the same processes as `account`, from now on.
  SampleAccount reopen(const SampleAccount& account);

  // `collect` is due when one of these can be read, and at each tick, to find new threads.
  [[nodiscard]] std::vector<int> descriptors() const;
  [[nodiscard]] bool is_on() const noexcept { return collector_ != nullptr; }
  void collect();

  // Why samples are missing; empty if none are.
  [[nodiscard]] std::string problem() const;

  // The program's own function that has made the system call; empty if it cannot be told.
  std::string function_of(const SleepingThread& thread);

  // The account's samples by thread start anew.
  void restart_threads(const SampleAccount& account);

  // With all samples up to now, and the problem. Returns none unless CPU time is sampled.
  SamplesByThread put_in(papiary::detail::ReportData& data, const SampleAccount& account);

 private:
  template <class Use>
  void with_collector(Use use);

  std::unique_ptr<sampling::Collector> collector_;
  std::string why_off_;
};

}  // namespace command
