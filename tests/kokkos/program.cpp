// Usage: program [mpi_first | kokkos_first]
// A Kokkos program that knows nothing of papiary. Without an argument it does not start MPI.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <string_view>

#include "support/work.hpp"

namespace {

bool solve() {
  const Kokkos::View<double*> values{"values", 1000};
  double sum = 0;
  Kokkos::Profiling::pushRegion("solve");
  for (int step = 0; step < 3; ++step) {
    Kokkos::parallel_for("fill", values.size(), [=](int i) { values(i) += 1; });
  }
  Kokkos::parallel_reduce(
      "sum", values.size(), [=](int i, double& part) { part += values(i); }, sum);
  // Debian's Kokkos has no OpenMP back end, so this kernel starts the team as that would.
  Kokkos::parallel_for("team", 1, [](int) {
#pragma omp parallel
    papiary::test::touch_pages(1000);
  });
  Kokkos::Profiling::popRegion();
  return sum == 3000;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view order = argc > 1 ? argv[1] : "";
  if (order == "mpi_first") MPI_Init(nullptr, nullptr);
  Kokkos::initialize();
  if (order == "kokkos_first") MPI_Init(nullptr, nullptr);
  const bool right = solve();
  Kokkos::finalize();
  if (!order.empty()) MPI_Finalize();
  return right ? 0 : 1;
}
