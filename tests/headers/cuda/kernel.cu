// Host code in a CUDA file can use papiary.

#include <papiary/papiary.hpp>

__global__ void fill(float* values) { values[threadIdx.x] = 1; }

long long measure_launch(float* values) {
  papiary::EventSet set{"PAPI_TOT_INS"};
  set.set(papiary::opt::domain, papiary::Domain::user);
  return papiary::collectively(MPI_COMM_WORLD,
                               [&] { return set.measure([&] { fill<<<1, 32>>>(values); })[0]; });
}
