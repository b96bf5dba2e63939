// The exact budgets that need MPI and no PMU: check_mpi's instructions, and how memory scales.

#include "benchmarks/budget.hpp"
#include "benchmarks/workloads.hpp"
#include "papiary/papiary.hpp"
#include "support/heap.hpp"

namespace {

using namespace papiary;
using namespace papiary::test;

volatile int success = MPI_SUCCESS;

// The instructions of 100 steps, by single-stepping.
template <class Step>
double instructions(Step step) {
  const long stops = traced_stops(PTRACE_SINGLESTEP, [&](auto begin_trace) {
    begin_trace();
#pragma GCC unroll 100
    for (int i = 0; i < 100; ++i) step(success);
  });
  return static_cast<double>(stops);
}

}  // namespace

int main(int argc, char** argv) {
  const double checks = instructions([](int rc) { check_mpi(rc); }) - instructions([](int) {});
  check_budget("check_mpi on success, instructions", std::round(checks / 100), 2);

  MPI_Init(&argc, &argv);
  const Profiler few = profiler_with(1000);
  const Profiler many = profiler_with(10'000);
  const auto check_memory = [&](const std::string& name, auto step) {
    const auto peak = [&](const Profiler& profiler) {
      const Report report = profiler.report();
      return static_cast<double>(peak_bytes_of([&] { step(profiler, report); }));
    };
    const double ratio = peak(many) / peak(few);
    check_budget((name + ", memory at ten times the regions").c_str(), ratio, 12);
  };
  for_each_output(check_memory);
  check_memory("reduce", [](const Profiler&, const Report& report) {
    static_cast<void>(reduce(report, MPI_COMM_WORLD));
  });
  MPI_Finalize();
  return over_budget ? 1 : 0;
}
