// An MPI program that knows nothing of papiary, to try `papiary run` on. The last rank has twice
// the work of the others.

#include <mpi.h>

#include <cstdio>

// The area under 4 / (1 + x * x). If it were inlined, its time would be that of main.
[[gnu::noinline]] double integrate(double from, double to, int points) {
  const double width = (to - from) / points;
  double area = 0;
  for (int i = 0; i < points; ++i) {
    const double x = from + (i + 0.5) * width;
    area += 4 / (1 + x * x) * width;
  }
  return area;
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const int points = rank == ranks - 1 ? 8'000'000 : 4'000'000;
  double pi = 0;
  for (int step = 0; step < 100; ++step) {
    pi = integrate(1.0 * rank / ranks, (rank + 1.0) / ranks, points + step);
    MPI_Allreduce(MPI_IN_PLACE, &pi, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  if (rank == 0) std::printf("Pi is %.6f\n", pi);
  MPI_Finalize();
}
