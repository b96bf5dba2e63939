// Profiles the process that was launched, and one that calls MPI_Init. The second reports in place
// of the first, which is then a wrapper script.

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <papiary/profile/detail/running/whole_run.hpp>

#include "elf_file.hpp"
#include "launch.hpp"
#include "preload/core.hpp"

namespace command::core {
namespace {

using namespace papiary::detail;
using papiary::ProblemKind;

struct Launch {
  pid_t process = 0;  // 0 if this process is not under `papiary run`.
  int ranks = 0;
  int board = -1;
};

constinit Launch launch;
constinit std::atomic<bool> has_started{false};
constinit bool has_claimed = false;

// What the processes of a run tell the launched one. Each word has a byte of the board.
enum class Word { mpi_has_started, rank_0_has_started, helper_has_marks };

class Board {
 public:
  // Through /proc, since a process in between may have closed its descriptors.
  Board() noexcept {
    char path[64];
    char target[64] = {};
    std::snprintf(path, sizeof path, "/proc/%d/fd/%d", launch.process, launch.board);
    if (readlink(path, target, sizeof target - 1) > 0 && std::strstr(target, board_name) != nullptr)
      file_ = open(path, O_RDWR | O_CLOEXEC);
  }
  ~Board() { close(file_); }
  Board(const Board&) = delete;
  Board& operator=(const Board&) = delete;

  [[nodiscard]] bool has(Word word) const noexcept {
    char mark = 0;
    return pread(file_, &mark, 1, static_cast<off_t>(word)) == 1 && mark != 0;
  }

  // Returns whether the word was there already.
  bool post(Word word) const noexcept {
    const bool known = has(word);
    const NoWriteSignals quiet;
    return pwrite(file_, "1", 1, static_cast<off_t>(word)) == 1 && known;
  }

 private:
  int file_ = -1;
};

bool is_wanted() noexcept { return has_claimed || !Board{}.has(Word::mpi_has_started); }

bool marks_regions() {
  bool found = false;
  for_each_note(PAPIARY_DETAIL_MARKER_NOTE, [&](const Module& module, void*& /*word*/) {
    found = found || !module.holds(&launch);
  });
  return found;
}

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
                             .scope = {.events_variable = variable::events,
                                       .multiplex_variable = variable::multiplex,
                                       .includes_children = true,
                                       .only_times_mpi_calls = true,
                                       .leaves_papi_free = program_uses_papi(),
                                       .leaves_node_events = !is_first_on_node_in_environment()},
                             .root_layout = RootLayout::inside,
                             .is_wanted = is_wanted});
  std::atexit(finish);
  std::at_quick_exit(finish);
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
  prepare_signal_calls();
  const char* const told = std::getenv(variable::launch);
  if (told == nullptr) return;
  std::sscanf(told, "%d %d %d", &launch.process, &launch.ranks, &launch.board);
  warn_on_exception("the program is not profiled", [] {
    if (is_launched_process()) return take_up_reporting();
    if (marks_regions()) Board{}.post(Word::helper_has_marks);
    // Counters see only the threads that start after them, so this cannot wait for MPI_Init.
    if (dlsym(RTLD_NEXT, "PMPI_Init") != nullptr) start_profiler();
  });
}

bool claim_report() noexcept {
  start_once();
  if (launch.process == 0 || std::exchange(has_claimed, true)) return false;
  unsetenv(variable::launch);  // Whatever this process starts is a helper.
  const Board board;
  board.post(Word::mpi_has_started);
  warn_on_exception("the program is not profiled", [&] {
    take_up_reporting();
    const WholeRun* const run = own_whole_run();
    if (rank_in_environment().rank != 0 || !board.post(Word::rank_0_has_started)) return;
    if (run == nullptr || run->destinations.stem().empty()) return;
    tell_user(
        {"this is not the first MPI job under one `papiary run`. Its report replaces the "
         "earlier one's, unless the file's name has %p"});
  });
  return true;
}

// If the command has started the launcher, only the ranks on its own machine inherit the core.
bool all_ranks_have_core() {
  const int ranks = rank_in_environment().size;
  return ranks == launch.ranks || ranks == local_rank_in_environment().size;
}

void complain(ProblemKind kind, const std::string& problem) {
  WholeRun* const run = own_whole_run();
  if (run == nullptr) return;
  run->add_problem(own_problem(kind, problem));
  if (rank_in_environment().rank == 0) tell_user({problem});
}

void finish() noexcept {
  WholeRun* const run = own_whole_run();
  if (run == nullptr) return;
  spare_stdout.restore(stdout);
  spare_stderr.restore(stderr);
  warn_on_exception("a problem is not listed", [&] {
    if (has_claimed) return;
    if (Board{}.has(Word::helper_has_marks)) {
      run->add_problem(own_problem(
          ProblemKind::regions,
          "the regions of a program that this one started are missing. Put `papiary run` "
          "directly before that program, or start it with `exec`"));
    }
    if (rank_in_environment().size == 1) return;
    run->add_problem(own_problem(
        ProblemKind::mpi_time,
        "the time in MPI is missing, and each rank reports by itself, because no call of MPI_Init "
        "was seen. The program may have a static MPI or none, or find its functions with dlsym"));
  });
  report_at_exit();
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
