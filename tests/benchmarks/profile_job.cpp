// What compile-time compares with call_mpi.cpp.

#include "papiary/cluster/profile_job.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  papiary::profile_job(MPI_COMM_WORLD);
  MPI_Finalize();
}
