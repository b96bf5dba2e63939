// The private communicators on which the ranks agree. Calls are counted through PMPI, so this is a
// program of its own.

#include <set>
#include <vector>

#include "mpi/helpers.hpp"

namespace {

// From a group, as only papiary does here, and not yet freed.
std::set<MPI_Comm> created;
bool creation_fails = false;

int after_creation(int rc, MPI_Comm comm, MPI_Comm* made) {
  if (rc != MPI_SUCCESS) return rc;
  if (creation_fails) {
    PMPI_Comm_free(made);
    PMPI_Comm_call_errhandler(comm, MPI_ERR_INTERN);
    return MPI_ERR_INTERN;
  }
  created.insert(*made);
  return rc;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each MPI has its own.
int MPI_Comm_create(MPI_Comm comm, MPI_Group group, MPI_Comm* made) {
  return after_creation(PMPI_Comm_create(comm, group, made), comm, made);
}

int MPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm* made) {
  return after_creation(PMPI_Comm_create_group(comm, group, tag, made), comm, made);
}

int MPI_Comm_free(MPI_Comm* comm) {
  created.erase(*comm);
  return PMPI_Comm_free(comm);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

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

BOOST_AUTO_TEST_SUITE(private_communicators)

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

BOOST_AUTO_TEST_CASE(each_of_a_hundred_communicators_has_its_own) {
  std::vector<Duplicate> duplicates(100);
  for (const Duplicate& duplicate : duplicates) collectively(duplicate.comm, [] {});
  BOOST_TEST(duplicates.back().agrees());
  BOOST_TEST(created.size() == 100U);
  duplicates.clear();
  BOOST_TEST(created.empty());
}

BOOST_AUTO_TEST_CASE(a_single_rank_needs_none) {
  BOOST_TEST(failure_of([] { throw 1; }, MPI_COMM_SELF).origin_rank() == 0);
  BOOST_TEST(created.empty());
}

BOOST_AUTO_TEST_CASE(a_step_may_free_its_own_communicator) {
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  const auto free_and_fail = [&] {
    MPI_Comm_free(&comm);
    if (rank_in() == 1) throw std::runtime_error{"no"};
  };
  BOOST_TEST(failure_of(free_and_fail, comm).origin_rank() == 1);
  BOOST_TEST(created.empty());
}

BOOST_FIXTURE_TEST_CASE(if_one_rank_cannot_make_it_all_throw_and_lose_no_failure, Duplicate) {
  creation_fails = rank_in() == 0;
  BOOST_TEST(says(failure_of([] { BOOST_ERROR("the step has run"); }, comm),
                  "rank 0 failed: papiary needs a private communicator"));
  DeferredFailure failure;
  failure.attempt([] { throw std::runtime_error{"kept"}; });
  BOOST_TEST(refuses(MPI_ERR_INTERN, "private communicator", [&] { failure.check(comm); }));
  BOOST_TEST(created.empty());
  BOOST_TEST(has_handler(comm, MPI_ERRORS_ARE_FATAL));

  creation_fails = false;
  BOOST_TEST(refuses(MPI_ERR_OTHER, "kept", [&] { failure.check(comm); }));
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

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(no_communicator_left)

BOOST_FIXTURE_TEST_CASE(every_rank_throws_and_can_go_on_once_one_is_free, Duplicate) {
  std::vector<MPI_Comm> all;
  {
    const MpiErrorsReturn guard{};
    for (MPI_Comm next = MPI_COMM_NULL; MPI_Comm_dup(MPI_COMM_SELF, &next) == MPI_SUCCESS;) {
      all.push_back(next);
    }
  }
  BOOST_TEST(says(failure_of([] { BOOST_ERROR("the step has run"); }, comm),
                  "rank 0 and 1 other failed: papiary needs a private communicator"));
  for (MPI_Comm& one : all) MPI_Comm_free(&one);
  BOOST_TEST(agrees());
}

BOOST_AUTO_TEST_SUITE_END()

// Correct programs that other ways to make the communicator can deadlock.
BOOST_AUTO_TEST_SUITE(pending_calls)

// The deadlock is a race, which one round would lose too seldom.
BOOST_AUTO_TEST_CASE(the_first_call_may_directly_follow_an_idup) {
  for (int round = 0; round < 10; ++round) {
    const Duplicate duplicate;
    MPI_Comm later = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_idup(duplicate.comm, &later, &request);
    BOOST_TEST(collectively(duplicate.comm, [&] { return round; }) == round);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    BOOST_TEST(size_of(later) == size_of());
    MPI_Comm_free(&later);
  }
}

BOOST_AUTO_TEST_CASE(a_wildcard_receive_may_be_pending_across_the_first_call) {
  for (const bool is_check : {false, true}) {
    const Duplicate duplicate;
    MPI_Comm comm = duplicate.comm;
    int received = 0;
    const int sent = 77;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &request);
    if (is_check) {
      DeferredFailure{}.check(comm);
    } else {
      collectively(comm, [] {});
    }
    MPI_Send(&sent, 1, MPI_INT, (rank_in() + 1) % size_of(), 0, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    BOOST_TEST(received == sent);
  }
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

BOOST_FIXTURE_TEST_CASE(a_blocking_message_may_cross_the_entry_of_a_later_call, Duplicate) {
  collectively(comm, [] {});
  int received = 0;
  const int sent = 77;
  if (rank_in() == 1) MPI_Recv(&received, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
  collectively(comm, [&] {
    if (rank_in() == 0) MPI_Ssend(&sent, 1, MPI_INT, 1, 0, comm);
  });
  BOOST_TEST(received == (rank_in() == 1 ? sent : 0));
}

BOOST_AUTO_TEST_SUITE_END()
