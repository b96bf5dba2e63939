// A job that profiles itself already.

#include "papiary/cluster/mpi_regions.hpp"
#include "papiary/cluster/profile_job.hpp"

int main() {
  MPI_Init(nullptr, nullptr);
  papiary::profile_job(MPI_COMM_WORLD);
  for (int i = 0; i < 10; ++i) {
    const auto step = papiary::region("step");
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Finalize();
}
