// Boost.MPI's exception carries the code of the call that failed. It needs two ranks.

#include <boost/mpi/communicator.hpp>
#include <boost/mpi/exception.hpp>

#include "mpi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(boost_mpi)

using namespace papiary;
using namespace papiary::test;

BOOST_AUTO_TEST_CASE(a_send_to_rank_99_arrives_as_mpi_err_rank_here_and_on_every_rank) {
  const MpiErrorsReturn guard{MPI_COMM_WORLD};
  const MpiErrorRegistry registry{"solver"};
  const auto send = [] { boost::mpi::communicator{}.send(99, 0); };
  BOOST_TEST(registry.to_code(send) == MPI_ERR_OTHER);

  registry.translate<boost::mpi::exception>([](const auto& e) { return e.result_code(); });
  BOOST_TEST(class_by_mpi(registry.to_code(send)) == MPI_ERR_RANK);
  const CollectiveError error = failure_of([&] {
    if (rank_in() == 1) send();
  });
  BOOST_TEST(error.value() == MPI_ERR_RANK);
  BOOST_TEST(says(error, "rank 1 failed: MPI_Send"));
}

BOOST_AUTO_TEST_SUITE_END()
