// Usage: command_timings PAPIARY     what `papiary run` adds to a run
//        command_timings             on two ranks under `papiary run`, what it adds to a message

#include <dlfcn.h>

#include <cstdlib>
#include <string>

#include "benchmarks/compare.hpp"
#include "benchmarks/ping_pong.hpp"

namespace {

using namespace papiary::test;

// The command takes PMPI_Send too, so the baseline comes straight from MPI's library.
template <class Function>
Function* of_mpi(const char* name) {
  Dl_info library{};
  dladdr(dlsym(RTLD_DEFAULT, "PMPI_Type_size"), &library);
  return reinterpret_cast<Function*>(dlsym(dlopen(library.dli_fname, RTLD_LAZY), name));
}

void ping_pong(benchmark::State& state) {
  compare(state, 100,
          ping_pong_with(of_mpi<decltype(MPI_Send)>("PMPI_Send"),
                         of_mpi<decltype(MPI_Recv)>("PMPI_Recv")),
          ping_pong_with(MPI_Send, MPI_Recv));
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
  add_comparison("ping-pong under papiary run : PMPI", 2000, ping_pong);
  benchmark::RunSpecifiedBenchmarks();
  MPI_Finalize();
}
