// Usage: odd_jobs SCENARIO
// Jobs of two ranks that end badly, or use MPI in a less common way. They have no profiler.

#include <mpi.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "papiary/annotate.hpp"
#include "support/work.hpp"

namespace {

int rank = 0;
const char* own_path = "";
volatile std::sig_atomic_t is_terminated = 0;

void signal_rank(int to, int tag = 0) { MPI_Send(nullptr, 0, MPI_INT, to, tag, MPI_COMM_WORLD); }

void await_rank(int from, int tag = 0) {
  MPI_Recv(nullptr, 0, MPI_INT, from, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

// Leaves the ids of the rank and of its parent for the script.
void announce() {
  const std::string name = "ready" + std::to_string(rank);
  std::ofstream{name + ".new"} << getpid() << ' ' << getppid();
  std::rename((name + ".new").c_str(), name.c_str());
}

void wait_for_the_script() {
  announce();
  while (access("go", F_OK) != 0 && is_terminated == 0) usleep(1000);
}

void listener() {
  std::thread thread{[] {
    if (rank == 1) await_rank(0);
  }};
  usleep(300'000);
  if (rank == 0) signal_rank(1);
  thread.join();
}

// Rank 0 waits for 0.5 s.
void uneven() {
  if (rank == 1) usleep(500'000);
  MPI_Barrier(MPI_COMM_WORLD);
}

void hanging() {
  const auto region = papiary::region(rank == 0 ? "step" : "read_mesh");
  announce();
  if (rank == 0) await_rank(1);
  sleep(30);
}

void crash() {
  const auto region = papiary::region("step");
  if (rank == 0) await_rank(1);
  std::signal(SIGSEGV, SIG_DFL);
  std::raise(SIGSEGV);
}

// Sends 800 bytes. The second thread learns from rank 1 that the send is under way.
void freed_type() {
  std::vector<double> numbers(100);
  if (rank == 1) {
    MPI_Probe(0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    signal_rank(0, 1);
    await_rank(0, 2);
    MPI_Recv(numbers.data(), 100, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return;
  }
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_Type_contiguous(100, MPI_DOUBLE, &type);
  MPI_Type_commit(&type);
  std::thread freeing{[type]() mutable {
    await_rank(1, 1);
    MPI_Type_free(&type);
    signal_rank(1, 2);
  }};
  MPI_Ssend(numbers.data(), 1, type, 1, 0, MPI_COMM_WORLD);
  freeing.join();
}

// Calls with a null handle, which papiary must leave for MPI to refuse.
void refused() {
  MPI_Comm own = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &own);
  MPI_Comm_set_errhandler(own, MPI_ERRORS_RETURN);
  if (MPI_Send(&rank, 1, MPI_DATATYPE_NULL, rank, 0, own) != MPI_SUCCESS)
    std::fputs("refused\n", stdout);
}

void throw_error(MPI_Comm* /*comm*/, int* /*code*/, ...) { throw std::runtime_error{"thrown"}; }

void throwing() {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(throw_error, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  try {
    signal_rank(99);
  } catch (const std::runtime_error& error) {
    std::fputs((error.what() + std::string{"\n"}).c_str(), stdout);
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

void spawning() {
  MPI_Comm others = MPI_COMM_NULL;
  MPI_Comm_get_parent(&others);
  char scenario[] = "spawning";
  char* arguments[] = {scenario, nullptr};
  if (others == MPI_COMM_NULL) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    if (MPI_Comm_spawn(own_path, arguments, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &others,
                       MPI_ERRCODES_IGNORE) != MPI_SUCCESS)
      return;
  }
  MPI_Comm_disconnect(&others);
}

const std::map<std::string, void (*)()> scenarios{
    {"", [] {}},
    {"pages", [] { papiary::test::touch_pages(50'000); }},
    {"listener", listener},
    {"uneven", uneven},
    {"on_a_thread", uneven},
    {"hanging", hanging},
    {"waiting", wait_for_the_script},
    {"checkpointing",
     [] {
       std::signal(SIGTERM, [](int /*number*/) { is_terminated = 1; }), wait_for_the_script();
     }},
    {"crash", crash},
    {"abort", [] { rank == 1 ? static_cast<void>(MPI_Abort(MPI_COMM_WORLD, 42)) : await_rank(1); }},
    {"unfinished", [] { std::exit(0); }},
    {"failing", [] { std::atexit([] { std::_Exit(rank == 0 ? 3 : 0); }); }},
    {"freed_type", freed_type},
    {"refused", refused},
    {"throwing", throwing},
    {"spawning", spawning}};

void run(const std::string& scenario) {
  // An exception would leave MPI's locks held.
  const int wanted = scenario == "throwing" ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE;
  int given = 0;
  MPI_Init_thread(nullptr, nullptr, wanted, &given);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Barrier(MPI_COMM_WORLD);
  scenarios.at(scenario)();
  MPI_Finalize();
}

}  // namespace

int main(int /*argc*/, char** argv) {
  own_path = argv[0];
  const std::string scenario = argv[1];
  scenario == "on_a_thread" ? std::thread{run, scenario}.join() : run(scenario);
}
