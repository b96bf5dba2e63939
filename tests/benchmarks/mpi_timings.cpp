// The times of collectively, reduce and a message under a profiler. Every rank takes the same
// number of turns.

#include <cstdlib>

#include "benchmarks/compare.hpp"
#include "benchmarks/ping_pong.hpp"
#include "benchmarks/workloads.hpp"
#include "papiary/cluster/mpi_regions.hpp"
#include "papiary/papiary.hpp"

namespace {

using namespace papiary;
using namespace papiary::test;

void collective_success(benchmark::State& state) {
  const auto allreduce = [] {
    const int mine = 0;
    int all = 0;
    MPI_Allreduce(&mine, &all, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  };
  compare(state, 100, allreduce, [] { collectively(MPI_COMM_WORLD, [] {}); });
}

// 8 bytes there and back, under a profiler that has these PAPI_EVENTS.
void ping_pong(benchmark::State& state, const char* events) {
  setenv("PAPI_EVENTS", events, 1);
  const Profiler profiler = Profiler::from_environment();
  const AnnotationGuard collecting = profiler.collect_annotations();
  compare(state, 100, ping_pong_with(PMPI_Send, PMPI_Recv), ping_pong_with(MPI_Send, MPI_Recv));
}

void reduction(benchmark::State& state) {
  const auto of = [](std::size_t regions) {
    return [report = profiler_with(regions).report()] { (void)reduce(report, MPI_COMM_WORLD); };
  };
  compare(state, 3, of(1000), of(10'000));
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  print_on_rank_0_only();
  benchmark::Initialize(&argc, argv);
  add_comparison("collectively : MPI_Allreduce", 5000, collective_success);
  for (const char* const events : {"NONE", "", "perf::TASK-CLOCK,perf::PAGE-FAULTS"}) {
    add_comparison(std::string{"ping-pong : PMPI, with PAPI_EVENTS="} + events, 2000,
                   [=](benchmark::State& state) { ping_pong(state, events); });
  }
  add_comparison("reduce of 10,000 : 1000", 50, reduction);
  benchmark::RunSpecifiedBenchmarks();
  MPI_Finalize();
}
