// Usage: mpi_program [COMMAND]
// A job of two ranks with known messages, and no profiler. Each rank runs the command as a helper.

#include <mpi.h>

#include <cstdio>
#include <cstdlib>

extern "C" int exchange(const char* helper) {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int sum = 0;
  for (int i = 0; i < 10; ++i) MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  double mine[100] = {};
  double theirs[100];
  MPI_Sendrecv(mine, 100, MPI_DOUBLE, 1 - rank, 0, theirs, 100, MPI_DOUBLE, 1 - rank, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  const int status = helper != nullptr ? std::system(helper) : 0;
  std::printf("sum %d\n", sum);
  MPI_Finalize();
  return status;
}

int main(int /*argc*/, char** argv) { return exchange(argv[1]); }
