// Diffusion on a ring of ranks, with a time step that is too long. One rank finds a NaN, on one of
// its threads. It still sends its halo, so that its neighbours do not wait for ever; then all catch
// the same exception, halve the step and go on.

#include <array>
#include <cmath>
#include <cstddef>
#include <iostream>
#include <papiary/mpi.hpp>
#include <stdexcept>
#include <string>

namespace {

struct StepTooLong : std::runtime_error {
  using std::runtime_error::runtime_error;
};

constexpr std::size_t cells = 8;  // Of each rank, between two cells of halo.
using Field = std::array<double, cells + 2>;

// A cell that gives away more than it has gets a root that is not a number.
double diffused(const Field& field, std::size_t i, double dt) {
  const double root = std::sqrt(field[i] + dt * (field[i - 1] - 2 * field[i] + field[i + 1]));
  if (std::isnan(root)) throw StepTooLong{"cell " + std::to_string(i) + " is NaN"};
  return root * root;
}

void exchange_halo(Field& field, int rank, int size) {
  const int left = (rank + size - 1) % size;
  const int right = (rank + 1) % size;
  MPI_Sendrecv(&field[1], 1, MPI_DOUBLE, left, 0, &field[cells + 1], 1, MPI_DOUBLE, right, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(&field[cells], 1, MPI_DOUBLE, right, 0, &field[0], 1, MPI_DOUBLE, left, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

// Throws StepTooLong on every rank or on none.
Field advanced(const Field& field, double dt, int rank, int size) {
  Field next{};
  papiary::DeferredFailure failure;
#pragma omp parallel for
  for (std::size_t i = 1; i <= cells; ++i) {
    failure.attempt([&] { next[i] = diffused(field, i, dt); });
  }
  exchange_halo(next, rank, size);
  failure.check<StepTooLong>(MPI_COMM_WORLD);
  return next;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  papiary::abort_job_on_terminate();
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  Field field{};
  if (rank == size - 1) field[4] = 1;

  double dt = 2;
  int steps = 0;
  while (steps * dt < 4) {
    try {
      field = advanced(field, dt, rank, size);
      ++steps;
    } catch (const StepTooLong& error) {
      dt /= 2;
      steps *= 2;
      if (rank == 0) std::cout << error.what() << ", so all ranks go on with dt = " << dt << '\n';
    }
  }
  if (rank == 0) std::cout << "Reached t = 4 in " << steps << " steps\n";

  MPI_Finalize();
  return steps == 8 ? 0 : 1;
}
