// Carries a PAPI error across ranks, which takes both halves.

#include <iostream>
#include <papiary/papiary.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  try {
    papiary::collectively(MPI_COMM_WORLD, [] { return papiary::EventSet{"NO_SUCH_EVENT"}; });
  } catch (const papiary::CollectiveError& error) {
    std::cout << error.failed_count() << " ranks failed\n";
  }
  MPI_Finalize();
}
