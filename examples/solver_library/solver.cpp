#include "solver.h"

#include <cmath>
#include <cstddef>
#include <cstdio>
#include <papiary/mpi.hpp>
#include <stdexcept>
#include <string>

// The numerical code knows nothing of papiary or of MPI.
namespace solver {

struct NoConvergence : std::runtime_error {
  using runtime_error::runtime_error;
};

double newton(double a, int max_steps) {
  if (max_steps < 1) throw std::invalid_argument{"max_steps must be positive"};
  double x = 1;
  for (int step = 0; step < max_steps; ++step) {
    x = (x + a / x) / 2;
    if (std::abs(x * x - a) <= 1e-12 * a) return x;
  }
  throw NoConvergence{"no root after " + std::to_string(max_steps) + " steps"};
}

}  // namespace solver

// The C interface turns the exceptions into codes.
namespace {
const papiary::MpiErrorRegistry registry{"solver"};
}

int solver_init(int* numeric_class) {
  return registry.to_code([&] {
    const auto numeric = registry.add_class("numeric", "Numerical failure");
    const auto diverged = registry.add_code(numeric, "diverged", "The iteration diverged");
    registry.translate<solver::NoConvergence>(diverged);
    registry.translate<std::invalid_argument>(MPI_ERR_ARG);
    *numeric_class = numeric.value();
  });
}

int solver_solve(MPI_Comm comm, double a, int max_steps, double* x) {
  return registry.to_code(comm, [&] {
    // The listed types are thrown on every rank, so every rank translates them.
    *x = papiary::collectively<solver::NoConvergence, std::invalid_argument>(
        comm, [&] { return solver::newton(a, max_steps); });
  });
}

void solver_last_error(char* text, int size) {
  static_cast<void>(registry.to_code([&] {
    const std::string message = registry.last_error_message();
    std::snprintf(text, static_cast<std::size_t>(size), "%s", message.c_str());
  }));
}
