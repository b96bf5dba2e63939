#include "papiary/mpi/deferred_failure.hpp"

#include <atomic>
#include <chrono>
#include <limits>
#include <stdexcept>

#include "mpi/helpers.hpp"

// It needs two ranks. The deadlines that pass end the job, so they are in lone_failures.cpp.
BOOST_AUTO_TEST_SUITE(deferred_failure)

using namespace papiary;
using namespace papiary::test;

CollectiveError failure_in(DeferredFailure& failure) {
  return thrown_by<CollectiveError>([&] { failure.check(MPI_COMM_WORLD); });
}

BOOST_AUTO_TEST_CASE(a_rank_that_fails_does_its_part_and_all_throw_at_the_check) {
  DeferredFailure failure;
  const bool packed = failure.attempt([] {
    if (rank_in() == 1) throw std::runtime_error{"cannot pack"};
  });
  int value = rank_in();
  const int other = 1 - rank_in();
  MPI_Sendrecv_replace(&value, 1, MPI_INT, other, 0, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  BOOST_TEST(packed == (rank_in() == 0));
  BOOST_TEST(value == other);
  BOOST_TEST(failure_in(failure).message() == "rank 1 failed: cannot pack");
  BOOST_CHECK_NO_THROW(failure.check(MPI_COMM_WORLD));
}

BOOST_AUTO_TEST_CASE(later_attempts_run_and_the_first_exception_is_kept) {
  DeferredFailure failure;
  BOOST_TEST(!failure.attempt([] { throw std::domain_error{"first"}; }));
  BOOST_TEST(failure.attempt([] {}));
  BOOST_TEST(!failure.attempt([] { throw 2; }));
  const auto check = [&] { failure.check<std::range_error, std::domain_error>(MPI_COMM_WORLD); };
  BOOST_TEST(thrown_by<std::domain_error>(check).what() == "first");
}

BOOST_AUTO_TEST_CASE(threads_that_fail_at_once_are_one_rank_that_failed) {
  DeferredFailure failure;
  std::atomic<int> failed = 0;
  on_threads(rank_in() == 1 ? 4 : 0, [&](std::size_t /*thread*/) {
    for (int i = 0; i < 50; ++i) {
      if (!failure.attempt([] { throw std::runtime_error{"bad cell"}; })) ++failed;
    }
  });
  BOOST_TEST(failed == 200 * rank_in());
  BOOST_TEST(failure_in(failure).message() == "rank 1 failed: bad cell");
}

BOOST_AUTO_TEST_CASE(an_attempt_that_failed_together_keeps_its_origin) {
  DeferredFailure failure;
  failure.attempt([] {
    collectively(MPI_COMM_WORLD, [] {
      if (rank_in() == 1) throw std::runtime_error{"inner"};
    });
  });
  BOOST_TEST(failure_in(failure).message() == "rank 1 failed: inner");
}

BOOST_AUTO_TEST_CASE(a_rank_may_skip_a_step_in_an_attempt_or_a_check_in_a_step) {
  const auto throw_on_rank_1 = [] {
    if (rank_in() == 1) throw std::runtime_error{"outer"};
  };
  DeferredFailure failure;
  BOOST_TEST(!failure.attempt([&] { throw_on_rank_1(), collectively(MPI_COMM_WORLD, [] {}); }));
  BOOST_TEST(failure_in(failure).message() == "rank 1 failed: outer");
  BOOST_TEST(failure_of([&] { throw_on_rank_1(), failure.check(MPI_COMM_WORLD); }).message() ==
             "rank 1 failed: outer");
}

BOOST_AUTO_TEST_CASE(a_check_that_is_refused_keeps_the_failure) {
  DeferredFailure failure;
  failure.attempt([] { throw std::runtime_error{"kept"}; });
  BOOST_TEST(refuses(MPI_ERR_COMM, "DeferredFailure::check: the communicator is MPI_COMM_NULL",
                     [&] { failure.check(MPI_COMM_NULL); }));
  BOOST_TEST(says(failure_in(failure), "kept"));
}

BOOST_AUTO_TEST_CASE(a_limit_must_be_positive) {
  for (const double seconds : {0.0, -1.0, std::numeric_limits<double>::quiet_NaN()}) {
    BOOST_TEST(refuses(MPI_ERR_ARG, "not positive",
                       [&] { abort_job_on_hang(std::chrono::duration<double>{seconds}); }));
  }
}

BOOST_AUTO_TEST_CASE(ranks_that_meet_in_time_throw_and_go_on_however_long_the_limit) {
  abort_job_on_hang(std::chrono::hours::max());
  const auto fail = [] { throw std::runtime_error{"in time"}; };
  BOOST_TEST(failure_of(fail).failed_count() == 2);
  DeferredFailure failure;
  failure.attempt(fail);
  BOOST_TEST(failure_in(failure).failed_count() == 2);
}

BOOST_AUTO_TEST_SUITE_END()
