// The phases of an MPI and OpenMP stencil, in one report. The last rank has twice the rows of the
// others, and the report shows it. PAPI_EVENTS chooses the events, and PAPIARY_REPORT the output.

#include <mpi.h>

#include <papiary/cluster/mpi_regions.hpp>
#include <papiary/cluster/profile_job.hpp>

#include "plate.hpp"

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  papiary::profile_job(MPI_COMM_WORLD);

  Plate plate{MPI_COMM_WORLD};
  for (int i = 0; i < 100; ++i) {
    const auto step = papiary::region("step");
    plate.exchange_halo();
    plate.sweep();
  }
  MPI_Finalize();
}
