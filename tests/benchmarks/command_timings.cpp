// Usage: command_timings PAPIARY     what `papiary run` adds to a run
//        command_timings             on two ranks under `papiary run`, what it adds to a message,
//                                    and the watcher's memory

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <fstream>
#include <string>

#include "benchmarks/compare.hpp"
#include "benchmarks/ping_pong.hpp"

namespace {

using namespace papiary::test;

// The command takes PMPI_Send too, but dlsym finds MPI's own.
auto* const bare_send = reinterpret_cast<decltype(&MPI_Send)>(dlsym(RTLD_DEFAULT, "PMPI_Send"));
auto* const bare_receive = reinterpret_cast<decltype(&MPI_Recv)>(dlsym(RTLD_DEFAULT, "PMPI_Recv"));

volatile long long nanoseconds_in_mpi = 0;

// The least that a PMPI wrapper with the usual clock can do.
template <auto& Call, class... Argument>
[[gnu::noinline]] int timed(Argument... argument) {
  timespec before;
  timespec after;
  clock_gettime(CLOCK_MONOTONIC, &before);
  const int status = Call(argument...);
  clock_gettime(CLOCK_MONOTONIC, &after);
  nanoseconds_in_mpi = nanoseconds_in_mpi + (after.tv_sec - before.tv_sec) * 1'000'000'000 +
                       after.tv_nsec - before.tv_nsec;
  return status;
}

void compare_ping_pongs() {
  const auto add = [](const char* name, auto baseline, auto subject) {
    add_comparison(name, 2000,
                   [=](benchmark::State& state) { compare(state, 100, baseline, subject); });
  };
  const auto bare = ping_pong_with(bare_send, bare_receive);
  const auto wrapped = ping_pong_with(timed<bare_send>, timed<bare_receive>);
  const auto recorded = ping_pong_with(MPI_Send, MPI_Recv);
  add("ping-pong with two clock_gettime : PMPI", bare, wrapped);
  add("ping-pong under papiary run : PMPI", bare, recorded);
  add("ping-pong under papiary run : with two clock_gettime", wrapped, recorded);
}

// Of the watcher and its bystander together, once MPI has started.
void print_private_memory() {
  const std::string watcher = "/proc/" + std::to_string(getppid());
  std::ifstream children{watcher + "/task/" + std::to_string(getppid()) + "/children"};
  long kilobytes = 0;
  for (pid_t process = getppid(); children; children >> process) {
    std::ifstream sums{"/proc/" + std::to_string(process) + "/smaps_rollup"};
    for (std::string word; process != getpid() && sums >> word;) {
      if (word.starts_with("Private_") && sums >> word) kilobytes += std::stol(word);
    }
  }
  std::cout << "private memory of a watcher: " << kilobytes << " kB\n";
}

auto running(const std::string& command) {
  return [=] {
    if (std::system(command.c_str()) != 0) std::abort();
  };
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1) {
    add_comparison("papiary run /bin/true : /bin/true", 100, [=](benchmark::State& state) {
      compare(state, 1, running("/bin/true"),
              running(argv[1] + std::string{" run /bin/true 2>/dev/null"}));
    })->Unit(benchmark::kMillisecond);
    benchmark::RunSpecifiedBenchmarks();
    return 0;
  }
  MPI_Init(&argc, &argv);
  print_on_rank_0_only();
  compare_ping_pongs();
  benchmark::RunSpecifiedBenchmarks();
  print_private_memory();
  MPI_Finalize();
}
