// A job of three ranks on the simulated sensors. job.py reads its report.

#include <iostream>

#include "nodes/sensors.hpp"
#include "papiary/papiary.hpp"

int main() {
  MPI_Init(nullptr, nullptr);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  papiary::profile_job(MPI_COMM_WORLD);

  // PAPI runs one set for each thread and component, so this shows whether the profiler has one.
  int set = PAPI_NULL;
  PAPI_create_eventset(&set);
  PAPI_add_named_event(set, "rapl:::PACKAGE_ENERGY:PACKAGE0");
  if (PAPI_start(set) == PAPI_EISRUN) std::cout << "rank " + std::to_string(rank) + " counts\n";

  {
    const auto region = papiary::region("all");
    if (rank == 0) papiary::test::use_rapl_joules(10);
  }
  if (rank != 0) papiary::region("others").end();
  MPI_Finalize();
}
