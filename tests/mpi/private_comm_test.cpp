// The private communicators on which the ranks agree. Calls are counted through PMPI, so this is a
// program of its own.

#include <set>
#include <utility>
#include <vector>

#include "mpi/helpers.hpp"

namespace {

std::set<MPI_Comm>
    created;  // By MPI_Comm_create, which only papiary calls here, and not yet freed.
bool creation_fails = false;
bool next_allreduce_fails = false;

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own.
int MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm* made) {
  const int rc = PMPI_Comm_create(comm, group, made);
  if (rc != MPI_SUCCESS) return rc;
  if (creation_fails) {
    PMPI_Comm_free(made);
    PMPI_Comm_call_errhandler(comm, MPI_ERR_INTERN);
    return MPI_ERR_INTERN;
  }
  created.insert(*made);
  return rc;
}

int MPI_Comm_free(MPI_Comm* comm) {
  created.erase(*comm);
  return PMPI_Comm_free(comm);
}

int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  if (std::exchange(next_allreduce_fails, false)) return MPI_ERR_INTERN;
  return PMPI_Allreduce(in, out, count, type, op, comm);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

BOOST_AUTO_TEST_SUITE(private_communicators)

using namespace papiary;
using namespace papiary::test;

struct Duplicate {
  Duplicate() { MPI_Comm_dup(MPI_COMM_WORLD, &comm); }
  Duplicate(const Duplicate&) = delete;
  Duplicate& operator=(const Duplicate&) = delete;
  ~Duplicate() { MPI_Comm_free(&comm); }

  bool agrees() const {
    const auto fail = [] {
      if (rank_in() == 1) throw std::runtime_error{"no"};
    };
    return failure_of(fail, comm).origin_rank() == 1 && collectively(comm, [] { return true; });
  }

  MPI_Comm comm = MPI_COMM_NULL;
};

BOOST_AUTO_TEST_CASE(each_is_made_once_and_freed_with_its_communicator) {
  for (int round = 0; round < 3; ++round) {
    {
      const Duplicate duplicate;
      BOOST_TEST(duplicate.agrees());
      BOOST_TEST(created.size() == 1U);
      BOOST_TEST(has_handler(duplicate.comm, MPI_ERRORS_ARE_FATAL));
    }
    BOOST_TEST(created.empty());
  }
}

BOOST_AUTO_TEST_CASE(a_process_holds_64_at_most_and_the_ranks_agree_without_one_too) {
  std::vector<Duplicate> duplicates(66);
  for (const Duplicate& duplicate : duplicates) collectively(duplicate.comm, [] {});
  BOOST_TEST(duplicates.back().agrees());
  BOOST_TEST(created.size() == 64U);
  duplicates.clear();
  BOOST_TEST(created.empty());
}

BOOST_FIXTURE_TEST_CASE(no_rank_keeps_one_that_another_rank_could_not_make, Duplicate) {
  creation_fails = rank_in() == 0;
  BOOST_TEST(agrees());
  BOOST_TEST(created.empty());
  creation_fails = false;
  BOOST_TEST(agrees());
  BOOST_TEST(created.size() == 1U);
}

BOOST_FIXTURE_TEST_CASE(the_programs_attributes_are_not_copied, Duplicate) {
  static int copies = 0;
  const auto copy = [](MPI_Comm, int, void*, void*, void*, int* copied) -> int {
    ++copies;
    *copied = 0;
    return MPI_SUCCESS;
  };
  const auto erase = [](MPI_Comm, int, void*, void*) -> int { return MPI_SUCCESS; };
  int key = 0;
  MPI_Comm_create_keyval(copy, erase, &key, nullptr);
  MPI_Comm_set_attr(comm, key, nullptr);
  MPI_Comm_free_keyval(&key);
  BOOST_TEST((agrees() && copies == 0));
}

BOOST_FIXTURE_TEST_CASE(an_error_on_one_goes_to_the_handler_of_its_communicator, Duplicate) {
  static int raised = MPI_SUCCESS;
  struct Handler {
    static void call(MPI_Comm* /*comm*/, int* rc, ...) { raised = *rc; }
  };
  collectively(comm, [] {});
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(Handler::call, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  MPI_Errhandler_free(&handler);
  next_allreduce_fails = true;
  BOOST_TEST(refuses(MPI_ERR_INTERN, "MPI_Allreduce", [&] { collectively(comm, [] {}); }));
  BOOST_TEST(raised == MPI_ERR_INTERN);
}

// The cases below are correct programs that other ways to make the communicator can deadlock.

BOOST_FIXTURE_TEST_CASE(a_wildcard_receive_may_be_pending_across_the_first_call, Duplicate) {
  int received = 0;
  const int sent = 77;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &request);
  collectively(comm, [] {});
  MPI_Send(&sent, 1, MPI_INT, (rank_in() + 1) % size_of(), 0, comm);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  BOOST_TEST(received == sent);
}

BOOST_FIXTURE_TEST_CASE(the_first_step_may_make_nonblocking_calls_and_communicators, Duplicate) {
  collectively(comm, [&] {
    for (int turn = 0; turn < 4; ++turn) {
      const int one = 1;
      int sum = 0;
      MPI_Request request = MPI_REQUEST_NULL;
      MPI_Iallreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comm, &request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
      BOOST_TEST(sum == size_of());
    }
    MPI_Comm inner = MPI_COMM_NULL;
    MPI_Comm_dup(comm, &inner);
    MPI_Comm_free(&inner);
  });
}

BOOST_FIXTURE_TEST_CASE(a_rank_may_wait_for_the_step_of_another_before_its_own, Duplicate) {
  int received = 0;
  const int sent = 77;
  if (rank_in() == 1) MPI_Recv(&received, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
  collectively(comm, [&] {
    if (rank_in() == 0) MPI_Ssend(&sent, 1, MPI_INT, 1, 0, comm);
  });
  BOOST_TEST(received == (rank_in() == 1 ? sent : 0));
}

BOOST_AUTO_TEST_SUITE_END()
