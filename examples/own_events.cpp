// A solver's own counters, read through an EventSet and a Profiler.

#include <array>
#include <iostream>
#include <papiary/papi/timers.hpp>
#include <papiary/profile.hpp>
#include <papiary/sde.hpp>

namespace {

struct Solver {
  papiary::SdeCounter<> iterations{"solver", "iterations", {.description = "Steps taken"}};
  papiary::SdeGauge<double> residual{"solver", "residual"};

  void solve(double tolerance) {
    double error = 1;
    while (error > tolerance) {
      error /= 2;
      iterations.add();
      residual.set(error);
    }
  }
};

}  // namespace

int main() try {
  Solver solver;
  {
    papiary::EventSet set{"sde:::solver::iterations"};
    set.start();
    set.write(std::array{1000LL});  // Counts on from a checkpoint.
    solver.solve(1e-3);
    const auto [counts, cycles] = papiary::read_timestamped(set);
    std::cout << counts << " at cycle " << cycles << "\n\n";
  }

  const papiary::Profiler profiler{solver.iterations.event(), solver.residual.event()};
  {
    const auto region = profiler.region("solve");
    solver.solve(1e-9);
  }
  papiary::write_table(std::cout, profiler.report());
} catch (const papiary::PapiError& error) {
  // These events need no counters, only a PAPI that was built with the sde component.
  if (error.code() != papiary::PapiErrc::no_component) throw;
  std::cerr << "SKIPPED: " << error.message() << '\n';
  return 77;
}
