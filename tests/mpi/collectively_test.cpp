#include "papiary/mpi/collectively.hpp"

#include <exception>
#include <memory>
#include <new>
#include <stdexcept>
#include <string>

#include "mpi/helpers.hpp"

// Which ranks fail. It is short, since it also runs on more ranks than there are cores.
BOOST_AUTO_TEST_SUITE(collective_outcome)

using namespace papiary;
using namespace papiary::test;

void fail_if(bool condition) {
  if (condition) throw std::runtime_error{"trouble on " + std::to_string(rank_in())};
}

BOOST_AUTO_TEST_CASE(when_no_rank_fails_each_gets_its_own_result) {
  BOOST_TEST(collectively(MPI_COMM_WORLD, [] { return 10 * rank_in(); }) == 10 * rank_in());
}

BOOST_AUTO_TEST_CASE(when_one_rank_fails_all_throw_and_it_keeps_its_exception) {
  const int last = size_of() - 1;
  std::string nested;
  try {
    collectively(MPI_COMM_WORLD, [&] { fail_if(rank_in() == last); });
    BOOST_ERROR("nothing was thrown");
  } catch (const CollectiveError& error) {
    BOOST_TEST(error.origin_rank() == last);
    BOOST_TEST(error.failed_count() == 1);
    BOOST_TEST(error.value() == MPI_ERR_OTHER);
    const std::string number = std::to_string(last);
    BOOST_TEST(error.message() == "rank " + number + " failed: trouble on " + number);
    try {
      std::rethrow_if_nested(error);
    } catch (const std::runtime_error& own) {
      nested = own.what();
    }
  }
  BOOST_TEST(nested == (rank_in() == last ? "trouble on " + std::to_string(last) : ""));
}

BOOST_AUTO_TEST_CASE(when_several_ranks_fail_the_lowest_speaks) {
  const int first = size_of() / 2;
  const CollectiveError error = failure_of([&] { fail_if(rank_in() >= first); });
  BOOST_TEST(error.origin_rank() == first);
  BOOST_TEST(error.failed_count() == size_of() - first);
  BOOST_TEST(error.message().ends_with("failed: trouble on " + std::to_string(first)));
}

BOOST_AUTO_TEST_CASE(when_all_ranks_fail_each_keeps_its_own_exception) {
  try {
    collectively(MPI_COMM_WORLD, [] { fail_if(true); });
    BOOST_ERROR("nothing was thrown");
  } catch (const CollectiveError& error) {
    BOOST_TEST(error.origin_rank() == 0);
    BOOST_TEST(error.failed_count() == size_of());
    if (size_of() == 4) BOOST_TEST(error.message() == "rank 0 and 3 others failed: trouble on 0");
    const auto own = thrown_by<std::runtime_error>([&] { std::rethrow_if_nested(error); });
    BOOST_TEST(own.what() == "trouble on " + std::to_string(rank_in()));
  }
}

BOOST_AUTO_TEST_CASE(a_failure_stays_in_its_communicator_and_is_numbered_by_it) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank_in() % 2, -rank_in(), &half);
  const auto work = [] {
    fail_if(rank_in() == 0);
    return 7;
  };
  if (rank_in() % 2 == 0) {
    BOOST_TEST(failure_of(work, half).origin_rank() == size_of(half) - 1);
  } else {
    BOOST_TEST(collectively(half, work) == 7);
  }
  MPI_Comm_free(&half);
}

BOOST_AUTO_TEST_SUITE_END()

// What is returned, and what arrives. It needs two ranks or more.
BOOST_AUTO_TEST_SUITE(collective_content)

using namespace papiary;
using namespace papiary::test;

template <class Exception>
CollectiveError arrival_of(Exception thrown) {
  return failure_of([&] {
    if (rank_in() == 1) throw thrown;
  });
}

BOOST_AUTO_TEST_CASE(a_result_may_be_nothing_move_only_or_a_reference) {
  int calls = 0;
  collectively(MPI_COMM_WORLD, [&] { ++calls; });
  BOOST_TEST(calls == 1);
  BOOST_TEST(*collectively(MPI_COMM_WORLD, [] { return std::make_unique<int>(3); }) == 3);
  BOOST_TEST(&collectively(MPI_COMM_WORLD, [&]() -> int& { return calls; }) == &calls);
}

BOOST_AUTO_TEST_CASE(the_results_of_the_other_ranks_are_destroyed) {
  const auto token = std::make_shared<int>();
  failure_of([&] {
    if (rank_in() == 1) throw std::runtime_error{"no"};
    return std::shared_ptr{token};
  });
  BOOST_TEST(token.use_count() == 1);
}

BOOST_AUTO_TEST_CASE(anything_may_be_thrown) {
  BOOST_TEST(arrival_of(42).message() ==
             "rank 1 failed: an exception that is not a std::exception");
  BOOST_TEST(arrival_of(std::bad_alloc{}).value() == MPI_ERR_NO_MEM);
  BOOST_TEST(arrival_of(std::runtime_error{""}).message() == "rank 1 failed: ");
  BOOST_TEST(arrival_of(MpiError{MpiErrorClass{MPI_SUCCESS}}).value() == MPI_ERR_UNKNOWN);
}

BOOST_AUTO_TEST_CASE(a_registered_code_arrives_as_itself_though_the_ranks_number_it_differently) {
  const MpiErrorRegistry registry{"shuffled"};
  for (int i = 0; i < rank_in(); ++i) {
    registry.add_code(registry.add_class(std::to_string(i), "Filler"), std::to_string(i), "Filler");
  }
  const MpiErrorClass numeric = registry.add_class("numeric", "Numerical failure");
  const MpiErrorCode diverged = registry.add_code(numeric, "diverged", "It diverged");
  const MpiErrorCode disk = registry.add_code(MpiErrorClass{MPI_ERR_IO}, "disk", "Disk");
  int at_origin = diverged.value();
  MPI_Bcast(&at_origin, 1, MPI_INT, 1, MPI_COMM_WORLD);
  BOOST_TEST((at_origin == diverged.value()) == (rank_in() == 1));

  const CollectiveError error = arrival_of(MpiError{diverged, "step 12"});
  BOOST_TEST(error.value() == diverged.value());
  BOOST_TEST((error.error_class() == numeric));
  BOOST_TEST(says(error, "rank 1 failed: step 12: It diverged"));
  BOOST_TEST(arrival_of(MpiError{numeric}).value() == numeric.value());
  BOOST_TEST(arrival_of(MpiError{disk}).value() == disk.value());
}

BOOST_AUTO_TEST_CASE(a_code_that_only_its_rank_registered_keeps_its_name_and_text) {
  const MpiErrorRegistry registry{"lonely"};
  const auto add = [&] {
    return registry.add_code(registry.add_class("mesh", "Mesh"), "torn", "Torn");
  };
  const CollectiveError error = failure_of([&] {
    if (rank_in() == 1) throw MpiError{add()};
  });
  BOOST_TEST(error.name() == "torn");
  BOOST_TEST(error.error_class().name() == "mesh");
  BOOST_TEST(text_by_mpi(error.value()) == "Torn");
  BOOST_TEST(error.value() == add().value());
}

BOOST_AUTO_TEST_CASE(an_error_of_mpi_arrives_as_its_class) {
  const MpiErrorsReturn guard{MPI_COMM_WORLD};
  const CollectiveError error = arrival_of(checked(send_to_nobody(MPI_COMM_WORLD)));
  BOOST_TEST(error.value() == MPI_ERR_RANK);
  BOOST_TEST(says(error, "invalid rank"));
}

BOOST_AUTO_TEST_CASE(the_numbers_of_another_library_do_not_travel_but_its_text_does) {
  const MpiErrorRegistry registry{"guest"};
  const MpiErrorClass theirs{add_foreign_class("Theirs")};
  const MpiErrorCode code{add_foreign_code(theirs.value(), "Their code")};
  const CollectiveError foreign = arrival_of(MpiError{code});
  BOOST_TEST(foreign.value() == MPI_ERR_OTHER);
  BOOST_TEST(says(foreign, "Their code"));

  const auto add = [&] { return registry.add_code(theirs, "ours", "Ours"); };
  const CollectiveError before = failure_of([&] {
    if (rank_in() == 1) throw MpiError{add()};
  });
  BOOST_TEST(before.name() == "ours");
  BOOST_TEST(before.value() == (rank_in() == 1 ? add().value() : int{MPI_ERR_OTHER}));
  BOOST_TEST(arrival_of(MpiError{add()}).value() == add().value());
}

BOOST_AUTO_TEST_CASE(the_longest_text_arrives_whole_and_a_longer_message_is_cut) {
  const MpiErrorRegistry registry{"long"};
  const std::string text(MpiErrorRegistry::max_text_size, 'x');
  const MpiErrorCode code = registry.add_code(registry.add_class("class", "Class"), "code", text);
  BOOST_TEST(arrival_of(MpiError{code}).message().starts_with("rank 1 failed: " + text + " [code"));

  const CollectiveError cut = arrival_of(std::runtime_error{std::string(1'000'000, 'y')});
  BOOST_TEST((cut.message() == "rank 1 failed: " + std::string(131'072, 'y') + "..."));
}

BOOST_AUTO_TEST_CASE(a_failure_in_an_inner_communicator_reaches_the_outer_one) {
  const CollectiveError error = failure_of([] {
    collectively(MPI_COMM_SELF, [] {
      if (rank_in() == 1) throw MpiError{MpiErrorClass{MPI_ERR_IO}};
    });
  });
  BOOST_TEST(error.value() == MPI_ERR_IO);
  BOOST_TEST(error.message() == "rank 1 failed: input or output failed [class MPI_ERR_IO]");
}

void fail_on_last() {
  if (rank_in() == size_of() - 1) throw std::range_error{"trouble"};
}

std::string last_failed(const std::string& words) {
  return "rank " + std::to_string(size_of() - 1) + " failed: " + words;
}

BOOST_AUTO_TEST_CASE(nested_calls_keep_the_origin_the_count_and_each_ranks_own_exception) {
  MPI_Comm reversed = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -rank_in(), &reversed);
  const auto library = [&] { collectively(reversed, fail_on_last); };
  bool has_own = false;
  try {
    collectively(MPI_COMM_WORLD, [&] { collectively(MPI_COMM_WORLD, library); });
    BOOST_ERROR("nothing was thrown");
  } catch (const CollectiveError& error) {
    BOOST_TEST(error.origin_rank() == size_of() - 1);
    BOOST_TEST(error.failed_count() == 1);
    BOOST_TEST(error.message() == last_failed("trouble"));
    try {
      std::rethrow_if_nested(error);
    } catch (const std::range_error&) {
      has_own = true;
    }
  }
  BOOST_TEST(has_own == (rank_in() == size_of() - 1));
  MPI_Comm_free(&reversed);
}

BOOST_AUTO_TEST_CASE(a_library_that_wraps_the_inner_error_keeps_its_origin_too) {
  const CollectiveError error = failure_of([] {
    try {
      collectively(MPI_COMM_WORLD, fail_on_last);
    } catch (...) {
      std::throw_with_nested(std::runtime_error{"no solution"});
    }
  });
  BOOST_TEST(error.message() == last_failed("no solution; caused by: trouble"));
}

BOOST_AUTO_TEST_CASE(a_failure_from_outside_the_communicator_is_that_of_the_ranks_it_reached) {
  const CollectiveError error =
      failure_of([] { collectively(MPI_COMM_WORLD, fail_on_last); }, MPI_COMM_SELF);
  BOOST_TEST(error.failed_count() == 1);
  const bool last = rank_in() == size_of() - 1;
  BOOST_TEST(error.message() == "rank 0 failed: " + (last ? "trouble" : last_failed("trouble")));
}

BOOST_AUTO_TEST_CASE(nested_causes_arrive_in_the_message) {
  const CollectiveError error = failure_of([] {
    try {
      if (rank_in() == 1) throw_with_cause(std::runtime_error{"no checkpoint"}, "quota exceeded");
    } catch (...) {
      std::throw_with_nested(std::runtime_error{"step 12"});
    }
  });
  BOOST_TEST(error.message() ==
             "rank 1 failed: step 12; caused by: no checkpoint; caused by: quota exceeded");
}

BOOST_AUTO_TEST_CASE(what_names_one_place_which_is_that_of_the_failure_if_it_has_one) {
  const MpiError thrown{MpiErrorClass{MPI_ERR_IO}};
  const CollectiveError error = failure_of([&] {
    collectively(MPI_COMM_WORLD, [&] {
      if (rank_in() == 1) throw MpiError{thrown};
    });
  });
  BOOST_TEST(error.what() == std::string{"rank 1 failed: "} + thrown.what());

  const CollectiveError plain = arrival_of(std::runtime_error{"no"});
  BOOST_TEST(plain.what() == std::string{"rank 1 failed: no (at "} + plain.where().file_name() +
                                 ":" + std::to_string(plain.where().line()) + ")");
}

BOOST_AUTO_TEST_CASE(an_exception_that_is_already_being_handled_is_no_failure) {
  try {
    throw std::logic_error{"older"};
  } catch (const std::logic_error&) {
    const CollectiveError error = arrival_of(std::runtime_error{"newer"});
    BOOST_TEST(error.message() == "rank 1 failed: newer");
  }
}

BOOST_AUTO_TEST_CASE(a_null_communicator_and_an_intercommunicator_are_refused_before_the_call) {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm inter = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, rank_in() % 2, 0, &half);
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank_in() % 2, 0, &inter);
  int calls = 0;
  const auto count = [&] { ++calls; };
  BOOST_TEST(refuses(MPI_ERR_COMM, "MPI_COMM_NULL", [&] { collectively(MPI_COMM_NULL, count); }));
  BOOST_TEST(refuses(MPI_ERR_COMM, "intercommunicator", [&] { collectively(inter, count); }));
  BOOST_TEST(calls == 0);
  MPI_Comm_free(&inter);
  MPI_Comm_free(&half);
}

BOOST_AUTO_TEST_SUITE_END()
