// Profiles the process that was launched, and one that calls MPI_Init. The second reports in place
// of the first, which is then a wrapper script.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <papiary/profile/detail/running/whole_run.hpp>

#include "elf_file.hpp"
#include "launch.hpp"
#include "preload/core.hpp"

namespace command::core {
namespace {

using namespace papiary::detail;

struct Launch {
  pid_t process = 0;  // 0 if this process is not under `papiary run`.
  int ranks = 0;
  char claim_file[128] = {};
};

constinit Launch launch;
constinit std::atomic<bool> has_started{false};
constinit bool has_claimed = false;

bool is_wanted() noexcept { return has_claimed || access(launch.claim_file, F_OK) != 0; }

bool program_uses_papi() {
  const auto is_papi = [](const std::string& soname) { return soname.starts_with("libpapi."); };
  return std::ranges::any_of(loaded_files(), [&](const std::string& file) {
    return std::ranges::any_of(needed_libraries(file.c_str()), is_papi);
  });
}

// Many programs close stdout and stderr at exit, to learn of errors. The report comes after that.
class SpareStream {
 public:
  void keep(int descriptor) noexcept {
    spare_ = fcntl(descriptor_ = descriptor, F_DUPFD_CLOEXEC, 256);
  }

  void restore(std::FILE*& stream) const noexcept {
    if (spare_ < 0 || fcntl(descriptor_, F_GETFD) >= 0) return;
    std::FILE* const reopened = fdopen(spare_, "w");
    if (reopened == nullptr) return;
    std::setvbuf(reopened, nullptr, _IONBF, 0);
    stream = reopened;
  }

 private:
  int descriptor_ = -1;
  int spare_ = -1;
};

constinit SpareStream spare_stdout;
constinit SpareStream spare_stderr;

// Null if reports are switched off.
WholeRun* start_profiler() {
  const Lock lock;
  if (whole_run(lock) != nullptr || Destinations::are_off()) return own_whole_run();
  WholeRun& run =
      start_whole_run(lock, {.speaks = is_launched_process() && rank_in_environment().rank == 0,
                             .counted = {.events_variable = variable::events,
                                         .multiplex_variable = variable::multiplex,
                                         .whole_process = true,
                                         .leaves_papi_free = program_uses_papi(),
                                         .leaves_node_events = !is_first_on_node_in_environment()},
                             .is_wanted = is_wanted});
  std::atexit(finish);
  return &run;
}

void take_up_reporting() {
  WholeRun* const run = start_profiler();
  if (run == nullptr || run->reporter != WholeRun::Reporter::nobody) return;
  run->report_alone(Destinations::from_environment(lone_author()));
  // A spare of stdout would keep a reader waiting for the end of a pipe that the program has
  // closed.
  if (run->destinations.has_stdout()) spare_stdout.keep(STDOUT_FILENO);
  spare_stderr.keep(STDERR_FILENO);
}

[[gnu::constructor]] void start_with_the_process() noexcept { start_once(); }

}  // namespace

bool is_launched_process() noexcept { return launch.process == getpid(); }

void start_once() noexcept {
  if (has_started.exchange(true)) return;
  const char* const told = std::getenv(variable::launch);
  if (told == nullptr) return;
  std::sscanf(told, "%d %d %127s", &launch.process, &launch.ranks, launch.claim_file);
  survive("the program is not profiled", [] {
    if (is_launched_process()) return take_up_reporting();
    // Counters see only the threads that start after them, so this cannot wait for MPI_Init.
    if (dlsym(RTLD_NEXT, "PMPI_Init") != nullptr) start_profiler();
  });
}

bool claim_report() noexcept {
  start_once();
  if (launch.process == 0 || std::exchange(has_claimed, true)) return false;
  unsetenv(variable::launch);  // Whatever this process starts is a helper.
  if (!is_launched_process() && kill(launch.process, 0) == 0) {
    const int file = open(launch.claim_file, O_CREAT | O_EXCL | O_CLOEXEC | O_WRONLY, 0600);
    if (file >= 0) close(file);
  }
  survive("the program is not profiled", take_up_reporting);
  return true;
}

// If the command has started the launcher, only the ranks on its own machine inherit the core.
bool all_ranks_have_core() {
  const int ranks = rank_in_environment().size;
  return ranks == launch.ranks || ranks == local_rank_in_environment().size;
}

void complain(const std::string& problem) {
  WholeRun* const run = own_whole_run();
  if (run == nullptr) return;
  run->add_problem(problem);
  if (rank_in_environment().rank == 0) tell_user({problem});
}

void finish() noexcept {
  WholeRun* const run = own_whole_run();
  if (run == nullptr) return;
  spare_stdout.restore(stdout);
  spare_stderr.restore(stderr);
  survive("a problem is not listed", [&] {
    if (has_claimed || rank_in_environment().size == 1) return;
    run->add_problem(concat({mpi_time_is_missing,
                             ", and each rank reports by itself, because no call of MPI_Init was "
                             "seen. The program may have a static MPI, or none"}));
  });
  report_at_exit();
  if (is_launched_process()) unlink(launch.claim_file);
}

std::vector<std::string> loaded_files() {
  std::vector<std::string> files;
  for_each_module([&](const Module& module) {
    if (!module.holds(&launch))
      files.emplace_back(*module.file == '\0' ? "/proc/self/exe" : module.file);
    return false;
  });
  return files;
}

}  // namespace command::core
