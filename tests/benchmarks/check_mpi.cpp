// What compile-time compares with call_mpi.cpp.

#include "papiary/mpi/check.hpp"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  papiary::check_mpi(MPI_Barrier(MPI_COMM_WORLD));
  MPI_Finalize();
}
