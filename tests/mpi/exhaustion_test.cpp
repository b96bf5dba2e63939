#include <set>
#include <string>

#include "mpi/helpers.hpp"

// The cases run in this order in a process of their own, and leave MPICH's table full. Open MPI's
// has no such limits, so there they show that it goes past them.
BOOST_AUTO_TEST_SUITE(error_table_exhaustion)

using namespace papiary;
using namespace papiary::test;

// Adds until `most` are there or MPI has no room, and returns how many were added.
template <class Add>
int fill(int most, Add add) {
  for (int i = 0; i < most; ++i) {
    try {
      add(std::to_string(i));
    } catch (const MpiError& error) {
      BOOST_TEST(says(error, "MPI has no room for full." + std::to_string(i)));
      BOOST_TEST(says(error, "127 classes and 2047 codes"));
      return i;
    }
  }
  return most;
}

BOOST_AUTO_TEST_CASE(classes_run_out_with_a_clear_error) {
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
  const MpiErrorRegistry registry{"full"};
  const int added = fill(200, [&](const std::string& name) { registry.add_class(name, name); });
  BOOST_TEST(added == (mpi_is_mpich() ? 127 : 200));
  BOOST_TEST(std::ssize(registry.classes()) == added);
  BOOST_TEST(text_by_mpi(registry.add_class("126", "126").value()) == "126");
}

BOOST_AUTO_TEST_CASE(codes_run_out_with_a_clear_error_and_all_that_were_given_work) {
  const MpiErrorRegistry registry{"full"};
  const MpiErrorClass error_class = registry.add_class("0", "0");
  const int added =
      fill(3000, [&](const std::string& name) { registry.add_code(error_class, name, name); });
  BOOST_TEST(added == (mpi_is_mpich() ? 2047 : 3000));
  BOOST_TEST(std::ssize(registry.codes()) == added);
  for (const MpiErrorCode& code : registry.codes()) {
    BOOST_TEST(text_by_mpi(code.value()) == code.name());
  }
}

BOOST_AUTO_TEST_CASE(trying_again_and_again_harms_neither_the_job_nor_mpi_finalize) {
  const MpiErrorRegistry registry{"full"};
  const MpiErrorClass error_class = registry.add_class("0", "0");
  int refused = 0;
  for (int i = 0; i < 7000; ++i) {
    if (registry.to_code([&] { registry.add_class("more", "More"); }) != MPI_SUCCESS) ++refused;
    const int rc = registry.to_code([&] { registry.add_code(error_class, "more", "More"); });
    if (rc != MPI_SUCCESS) ++refused;
  }
  BOOST_TEST(refused == (mpi_is_mpich() ? 14000 : 0));
  BOOST_TEST(has_handler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL));
}

BOOST_AUTO_TEST_CASE(an_error_that_finds_no_room_keeps_its_name_and_text) {
  const auto fail = [] { throw Error{std::make_error_code(std::errc::timed_out), "too slow"}; };
  const auto error = thrown_by<CollectiveError>([&] { collectively(MPI_COMM_WORLD, fail); });
  BOOST_TEST(says(error, "too slow"));
  BOOST_TEST(error.error_class().name() == "generic");
  BOOST_TEST((error.value() == MPI_ERR_OTHER) == mpi_is_mpich());
  BOOST_TEST(MpiErrorRegistry{"full"}.to_code(fail) == error.value());
}

BOOST_AUTO_TEST_CASE(removal_makes_room_again) {
  const MpiErrorRegistry registry{"full"};
  if (MpiErrorRegistry::can_remove()) {
    registry.remove(registry.add_class("0", "0"));
    const MpiErrorCode code = registry.add_code(registry.add_class("new", "New"), "new", "Room");
    BOOST_TEST(text_by_mpi(code.value()) == "Room");
  } else {
    BOOST_CHECK_THROW(registry.remove(registry.add_class("0", "0")), MpiError);
  }
}

BOOST_AUTO_TEST_SUITE_END()
