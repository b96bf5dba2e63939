// The times of collectively and reduce. Every rank takes the same number of turns.

#include <iostream>

#include "benchmarks/compare.hpp"
#include "benchmarks/workloads.hpp"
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

void reduction(benchmark::State& state) {
  const auto of = [](std::size_t regions) {
    return [report = profiler_with(regions).report()] { (void)reduce(report, MPI_COMM_WORLD); };
  };
  compare(state, 3, of(1000), of(10'000));
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (std::ostream* stream : {&std::cout, &std::cerr}) {
    if (rank != 0) stream->setstate(std::ios::failbit);
  }
  benchmark::Initialize(&argc, argv);
  add_comparison("collectively : MPI_Allreduce", 5000, collective_success);
  add_comparison("reduce of 10,000 : 1000", 50, reduction);
  benchmark::RunSpecifiedBenchmarks();
  MPI_Finalize();
}
