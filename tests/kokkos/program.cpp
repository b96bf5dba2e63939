// A Kokkos program that knows nothing of papiary.

#include <Kokkos_Core.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos{argc, argv};
  const Kokkos::View<double*> values{"values", 1000};
  double sum = 0;
  Kokkos::Profiling::pushRegion("solve");
  for (int step = 0; step < 3; ++step) {
    Kokkos::parallel_for("fill", values.size(), [=](int i) { values(i) += 1; });
  }
  Kokkos::parallel_reduce(
      "sum", values.size(), [=](int i, double& part) { part += values(i); }, sum);
  Kokkos::Profiling::popRegion();
  return sum == 3000 ? 0 : 1;
}
