// What compile-time compares check_mpi.cpp and profile_job.cpp with.

#include <mpi.h>

#include <span>
#include <string>
#include <system_error>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  if (MPI_Barrier(MPI_COMM_WORLD) != MPI_SUCCESS) return 1;
  MPI_Finalize();
}
