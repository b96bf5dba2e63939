#include <exception>

#include "mpi/helpers.hpp"
#include "papiary/papi/error.hpp"
#include "papiary/papi/event_set.hpp"

BOOST_AUTO_TEST_SUITE(papi_error_across_ranks)

using namespace papiary;
using namespace papiary::test;

int code_of(PapiErrc cause) {
  return MpiErrorRegistry{"boundary"}.to_code([&] { throw PapiError{cause, "failed"}; });
}

BOOST_AUTO_TEST_CASE(a_failure_to_open_on_one_rank_reaches_all_with_its_cause) {
  // Which error this is depends on what the machine can count.
  const auto open = [] { return EventSet{"NO_SUCH_EVENT"}; };
  const auto cause = thrown_by<PapiError>(open);
  const auto condition = static_cast<PapiErrc>(cause.code().value());
  if (rank_in() == 0) code_of(PapiErrc::bug);  // So that the ranks number it differently.

  const int last = size_of() - 1;
  try {
    collectively(MPI_COMM_WORLD, [&] { return rank_in() == last ? open() : EventSet{}; });
    BOOST_ERROR("nothing was thrown");
  } catch (const CollectiveError& error) {
    BOOST_TEST(error.origin_rank() == last);
    BOOST_TEST(says(error, cause.message()));
    BOOST_TEST(error.error_class().name() == "PAPI");
    BOOST_TEST(error.value() == code_of(condition));
    BOOST_TEST((error.code() == condition && error.code() != PapiErrc::bug));
    if (rank_in() == last) BOOST_CHECK_THROW(std::rethrow_if_nested(error), PapiError);
  }
}

BOOST_AUTO_TEST_CASE(to_code_gives_each_cause_a_code_in_the_one_papi_class) {
  const int no_event = code_of(PapiErrc::no_event);
  const int permission = code_of(PapiErrc::permission);
  BOOST_TEST(no_event != permission);
  BOOST_TEST(code_of(PapiErrc::no_event) == no_event);

  const auto papi = MpiErrorRegistry{"papiary"}.find_class("PAPI");
  BOOST_TEST((papi == class_by_mpi(no_event) && papi == class_by_mpi(permission)));
  BOOST_TEST(text_by_mpi(no_event) == "no such event (PAPI_ENOEVNT)");
  BOOST_TEST((checked(permission).code() == PapiErrc::permission));
}

BOOST_AUTO_TEST_SUITE_END()
