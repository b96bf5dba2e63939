// Usage: lost_reports SCENARIO
// Programs and jobs that could lose their report. lost_reports.py runs them, and kills some.

#include <fcntl.h>
#include <pthread.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "papiary/papiary.hpp"
#include "support/heap.hpp"
#include "support/work.hpp"

namespace {

using namespace std::chrono_literals;
using papiary::test::touch_pages;

void require(bool holds) {
  if (!holds) std::abort();
}

void work(long long pages) {
  const auto region = papiary::region("work");
  touch_pages(pages);
}

// Tells the script that the process is where the scenario wants it.
void announce(int rank = 0) { const std::ofstream file{"ready" + std::to_string(rank)}; }

void wait_for_the_script() {
  announce();
  while (access("go", F_OK) != 0) usleep(1000);
}

int start_mpi() {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

// Three steps end, and the fourth does what the scenario is about.
template <class Last>
void steps(Last last) {
  for (int i = 0; i < 4; ++i) {
    const auto step = papiary::region("step");
    if (i == 3) return last();
    work(1000);
  }
}

void waiting() {
  papiary::profile_program();
  steps([] {
    const auto region = papiary::region("wait");
    std::this_thread::sleep_for(200ms);
    wait_for_the_script();
  });
}

void with_a_worker() {
  papiary::profile_program();
  std::thread{[] {
    const auto region = papiary::region("worker");
    wait_for_the_script();
  }}.join();
}

void allocating() {
  papiary::profile_program();
  steps([] {
    announce();
    for (std::vector<std::string> blocks(64);;) {
      for (std::string& block : blocks) std::string(5000, 'x').swap(block);
    }
  });
}

volatile std::sig_atomic_t handled_signal = 0;

void with_a_handler() {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int /*number*/, siginfo_t* info, void* /*context*/) {
    handled_signal = info->si_signo;
  };
  sigaction(SIGTERM, &action, nullptr);
  waiting();
  std::exit(handled_signal);
}

void forking() {
  papiary::profile_program();
  const pid_t child = fork();
  if (child == 0) _exit(raise(SIGTERM));
  int status = 0;
  waitpid(child, &status, 0);
  require(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
}

void exiting_from_a_timer() {
  papiary::profile_program();
  {
    const auto first = papiary::region("loop");
  }
  std::signal(SIGALRM, [](int /*number*/) { std::exit(0); });
  const itimerval soon{{}, {0, 2000}};
  setitimer(ITIMER_REAL, &soon, nullptr);
  for (;;) const auto region = papiary::region("loop");
}

void short_of_memory() {
  papiary::profile_program();
  for (int i = 0; i < 300; ++i)
    const auto region = papiary::region(std::string(400, 'x') + std::to_string(i));
  papiary::test::heap.largest_allowed = 100'000;
}

void closing_descriptors() {
  papiary::profile_program();
  work(100);
  for (int file = 3; file < 1024; ++file) close(file);
  std::vector<int> ends(40);
  for (std::size_t i = 0; i < ends.size(); i += 2)
    require(pipe(&ends[i]) == 0 && write(ends[i + 1], "x", 1) == 1);
  for (int i = 0; i < 40; ++i) work(100);
  std::thread{work, 100}.join();
  for (std::size_t i = 0; i < ends.size(); i += 2) {
    char text[8];
    require(write(ends[i + 1], "y", 1) == 1 && read(ends[i], text, sizeof text) == 2);
  }
}

struct LateFinalize {
  LateFinalize() = default;
  LateFinalize(const LateFinalize&) = delete;
  LateFinalize& operator=(const LateFinalize&) = delete;
  ~LateFinalize() { MPI_Finalize(); }
};

// Rank 0 waits for the last rank, which does `astray()`.
template <class Astray>
void job_with_a_stray_rank(Astray astray) {
  const int rank = start_mpi();
  papiary::collectively(MPI_COMM_WORLD, [] {});  // Only a later call can be entered alone.
  papiary::profile_job(MPI_COMM_WORLD);
  steps([&] {
    if (rank == 1) {
      const auto region = papiary::region("read_mesh");
      std::this_thread::sleep_for(200ms);
      return astray();
    }
    int never_sent = 0;
    MPI_Recv(&never_sent, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  });
}

// MPI_Test calls the request's first function, so the report is saved inside that poll.
void abort_inside_a_poll() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Grequest_start([](void* /*state*/, MPI_Status* /*status*/) -> int { papiary::abort_job(); },
                     [](void* /*state*/) { return 0; },
                     [](void* /*state*/, int /*complete*/) { return 0; }, nullptr, &request);
  MPI_Grequest_complete(request);
  int done = 0;
  MPI_Status status{};
  MPI_Test(&request, &done, &status);
}

void halves() {
  const int rank = start_mpi();
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank / 2, 0, &half);
  papiary::profile_job(half);
  work(rank < 2 ? 1000 : 2000);
  MPI_Finalize();
}

const std::map<std::string, void (*)()> scenarios{
    {"plain", [] { papiary::profile_program(), work(20'000); }},
    {"waiting", waiting},
    {"with_a_worker", with_a_worker},
    {"allocating", allocating},
    {"with_a_handler", with_a_handler},
    {"ignoring", [] { std::signal(SIGTERM, SIG_IGN), waiting(); }},
    {"forking", forking},
    {"ending_the_main_thread", [] { papiary::profile_program(), work(10), pthread_exit(nullptr); }},
    {"exiting_from_a_timer", exiting_from_a_timer},
    {"short_of_memory", short_of_memory},
    {"closing_descriptors", closing_descriptors},
    {"job_in_halves", halves},
    {"job_of_programs", [] { papiary::profile_program(), start_mpi(), work(10), MPI_Finalize(); }},
    {"job_taken_over",
     [] {
       papiary::profile_program(), start_mpi(), papiary::profile_job(MPI_COMM_WORLD),
           MPI_Finalize();
     }},
    {"job_hanging", [] { job_with_a_stray_rank([] { announce(1), sleep(60); }); }},
    {"job_aborting", [] { job_with_a_stray_rank([] { papiary::abort_job(); }); }},
    {"job_polling", [] { job_with_a_stray_rank(abort_inside_a_poll); }},
    {"job_failing_alone",
     [] {
       papiary::abort_job_on_hang(100ms);
       job_with_a_stray_rank([] {
         papiary::collectively(MPI_COMM_WORLD, [] { throw std::runtime_error{"no mesh"}; });
       });
     }},
    {"job_ending_well",
     [] {
       const int rank = start_mpi();
       papiary::profile_job(MPI_COMM_WORLD);
       if (rank == 0) wait_for_the_script();
       MPI_Finalize();
     }},
    {"job_checkpointing",
     [] {
       const int rank = start_mpi();
       std::signal(SIGTERM, [](int /*number*/) {});
       papiary::profile_job(MPI_COMM_WORLD);
       if (rank == 1) std::raise(SIGTERM);
       MPI_Finalize();
     }},
    {"job_finalizing_late",
     [] {
       static const LateFinalize late;
       start_mpi(), papiary::profile_job(MPI_COMM_WORLD), work(10);
     }},
    {"job_never_finalizing", [] { start_mpi(), papiary::profile_job(MPI_COMM_WORLD), work(10); }}};

}  // namespace

int main(int /*argc*/, char** argv) { scenarios.at(argv[1])(); }
