// reduce when a call of MPI fails on one of four ranks. The calls are replaced through PMPI, so
// this is a program of its own.

#include <map>
#include <string>

#include "mpi/helpers.hpp"
#include "papiary/cluster/reduce.hpp"

namespace {

// How many calls of each function are still to succeed on this rank, before one fails.
std::map<std::string, int> successes_left;

bool fails(const char* function) {
  const auto planned = successes_left.find(function);
  return planned != successes_left.end() && planned->second-- == 0;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own.
int MPI_Irecv(void* in, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request* request) {
  if (fails("MPI_Irecv")) return MPI_ERR_INTERN;
  // MPI itself fails, in the wait, on a message that does not fit.
  return PMPI_Irecv(in, fails("truncation") ? 1 : count, type, from, tag, comm, request);
}

int MPI_Ssend(const void* out, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
  return fails("MPI_Ssend") ? MPI_ERR_INTERN : PMPI_Ssend(out, count, type, to, tag, comm);
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
  return fails("MPI_Wait") ? MPI_ERR_INTERN : PMPI_Wait(request, status);
}

int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  if (op == MPI_MAX && fails("MPI_Allreduce")) return MPI_ERR_INTERN;
  return PMPI_Allreduce(in, out, count, type, op, comm);
}

// A rank must have taken part in a collective call for the others to come out of it.
int MPI_Comm_dup(MPI_Comm comm, MPI_Comm* duplicate) {
  if (fails("the start of MPI_Comm_dup")) return MPI_ERR_INTERN;
  const int rc = PMPI_Comm_dup(comm, duplicate);
  return fails("MPI_Comm_dup") ? MPI_ERR_INTERN : rc;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

using namespace papiary;
using namespace papiary::test;

// What this rank throws when the call fails on `rank`, after so many successes there.
CollectiveError failure_with(const std::string& call, int rank, int successes = 0) {
  if (rank_in() == rank) successes_left[call] = successes;
  auto error = thrown_by<CollectiveError>([] { return reduce(Report{}, MPI_COMM_WORLD); });
  successes_left.clear();
  BOOST_TEST(error.origin_rank() == rank);
  BOOST_TEST(error.failed_count() == 1);
  return error;
}

BOOST_AUTO_TEST_SUITE(reduce_with_failing_calls)

BOOST_AUTO_TEST_CASE(a_send_that_fails_at_any_level_of_the_tree_throws_on_all) {
  BOOST_TEST(says(failure_with("MPI_Ssend", 3), "reduce: MPI_Ssend: internal error of MPI"));
  BOOST_TEST(failure_with("MPI_Ssend", 2).value() == MPI_ERR_INTERN);
}

BOOST_AUTO_TEST_CASE(a_receive_that_fails_at_its_start_or_its_end_throws_on_all) {
  BOOST_TEST(says(failure_with("MPI_Irecv", 2), "reduce: MPI_Irecv: internal error of MPI"));
  BOOST_TEST(says(failure_with("MPI_Wait", 0, 1), "reduce: MPI_Wait: internal error of MPI"));
}

BOOST_AUTO_TEST_CASE(a_failure_on_the_way_back_down_throws_on_all) {
  BOOST_TEST(says(failure_with("MPI_Ssend", 0), "reduce: MPI_Ssend"));
  BOOST_TEST(says(failure_with("MPI_Irecv", 3), "reduce: MPI_Irecv"));
}

BOOST_AUTO_TEST_CASE(an_error_that_mpi_raises_in_the_wait_does_not_end_the_job) {
  BOOST_TEST(failure_with("truncation", 2).value() == MPI_ERR_TRUNCATE);
  BOOST_TEST(has_handler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL));
}

BOOST_AUTO_TEST_CASE(a_collective_call_that_ends_with_an_error_on_one_rank_throws_on_all) {
  BOOST_TEST(says(failure_with("MPI_Comm_dup", 1), "reduce: MPI_Comm_dup"));
}

BOOST_AUTO_TEST_CASE(those_failures_leave_nothing_behind_for_the_next_call) {
  BOOST_TEST(reduce(Report{}, MPI_COMM_WORLD).participants() == 4);
}

BOOST_AUTO_TEST_SUITE_END()

// The other ranks never come out of these calls, so `expect-output` judges how the job ends.
BOOST_AUTO_TEST_SUITE(reduce_ends_the_job)

BOOST_AUTO_TEST_CASE(in_its_allreduce) { failure_with("MPI_Allreduce", 1); }
BOOST_AUTO_TEST_CASE(in_its_dup) { failure_with("the start of MPI_Comm_dup", 1); }

BOOST_AUTO_TEST_SUITE_END()
