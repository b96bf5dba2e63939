// The main of an MPI test program. It takes Boost.Test's arguments, then `-- <number of ranks>`.

#include <mpi.h>

#include <iostream>
#include <string>

#include "support/runner.hpp"

namespace {

// A rank that leaves a case early would keep the others waiting until the time-out.
struct AbortWithCase : papiary::test::Observer {
  void test_unit_aborted(const boost::unit_test::test_unit& /*unit*/) override {
    std::cout.flush();
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  }
};

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);

  // The mpiexec of another MPI silently starts many jobs of one rank.
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (std::to_string(size) != argv[argc - 1] || provided != MPI_THREAD_MULTIPLE) {
    std::cerr << "Expected " << argv[argc - 1] << " ranks (the last argument) with "
              << "MPI_THREAD_MULTIPLE, but got " << size << " with thread level " << provided
              << ". Does mpiexec belong to the MPI that was linked?\n";
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  }

  static AbortWithCase observer;
  boost::unit_test::framework::register_observer(observer);
  auto outcome = static_cast<int>(papiary::test::run_selected_cases(argc, argv));

  MPI_Allreduce(MPI_IN_PLACE, &outcome, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  MPI_Finalize();
  return exit_status(static_cast<papiary::test::Outcome>(outcome));
}
