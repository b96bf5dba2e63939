// Usage: odd_jobs SCENARIO
// Jobs of two ranks that abort, or call MPI on a second thread. They have no profiler.

#include <mpi.h>
#include <unistd.h>

#include <string_view>
#include <thread>

int main(int /*argc*/, char** argv) {
  int given = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &given);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Barrier(MPI_COMM_WORLD);
  const std::string_view scenario = argv[1];
  if (scenario == "abort" && rank == 1) {
    MPI_Abort(MPI_COMM_WORLD, 42);
  } else if (scenario == "listener") {
    std::thread listener{[&] {
      if (rank == 1) MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }};
    usleep(300'000);
    if (rank == 0) MPI_Send(nullptr, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
    listener.join();
  }
  MPI_Finalize();
}
