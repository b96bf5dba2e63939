// An MPI program that knows nothing of papiary, to try `papiary run` on. The last rank has twice
// the work of the others.

#include <mpi.h>

#include <cmath>
#include <cstdio>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const int points = rank == ranks - 1 ? 400'000 : 200'000;
  double area = 0;
  for (int step = 0; step < 100; ++step) {
    area = 0;
    for (int i = 0; i < points; ++i)
      area += std::sin((rank + (i + 0.5) / points) / ranks) / points / ranks;
    MPI_Allreduce(MPI_IN_PLACE, &area, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  }
  if (rank == 0) std::printf("The area under the sine from 0 to 1 is %.6f\n", area);
  MPI_Finalize();
}
