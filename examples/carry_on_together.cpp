// One rank cannot open its counter. Every rank learns why, and all carry on without it, where a
// plain exception would have left the others waiting in their next collective call.

#include <iostream>
#include <optional>
#include <papiary/mpi.hpp>
#include <papiary/papi.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  papiary::abort_job_on_terminate();
  int rank = 0;
  int size = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);

  // The last rank plays a node whose CPU lacks the event.
  const char* event = rank == size - 1 ? "NO_SUCH_EVENT" : "perf::PAGE-FAULTS";

  std::optional<papiary::EventSet> counter;
  try {
    counter = papiary::collectively(MPI_COMM_WORLD, [&] { return papiary::EventSet{event}; });
  } catch (const papiary::CollectiveError& error) {
    if (rank == 0) std::cout << "Carrying on without counters, because " << error.message() << '\n';
  }

  int sum = 0;
  const auto work = [&] { MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); };
  if (counter) {
    std::cout << counter->measure(work) << '\n';
  } else {
    work();
  }
  if (rank == 0)
    std::cout << "All " << size << " ranks finished; their numbers sum to " << sum << '\n';

  MPI_Finalize();
}
