#include <algorithm>
#include <set>

#include "mpi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(error_removal)

using namespace papiary;
using namespace papiary::test;

struct GoneError : MpiError {
  using MpiError::MpiError;
};

// Where MPI cannot remove, this is what each case asserts.
bool refuses_for_lack_of_removal(const MpiErrorRegistry& registry, const MpiErrorCode& entry) {
  if (MpiErrorRegistry::can_remove()) return false;
  BOOST_TEST(refuses(MPI_ERR_UNSUPPORTED_OPERATION, "MPI 4.1", [&] { registry.remove(entry); }));
  BOOST_TEST(text_by_mpi(entry.value()) == entry.message());
  return true;
}

BOOST_AUTO_TEST_CASE(removal_is_offered_from_mpi_4_1_on) {
  int version = 0;
  int subversion = 0;
  MPI_Get_version(&version, &subversion);
  // The header may be older than the library.
  const int oldest = std::min(version * 10 + subversion, MPI_VERSION * 10 + MPI_SUBVERSION);
  BOOST_TEST(MpiErrorRegistry::can_remove() == (oldest >= 41));
}

BOOST_AUTO_TEST_CASE(a_removed_code_is_forgotten_and_its_name_is_free) {
  const MpiErrorRegistry registry{"codes"};
  const MpiErrorClass error_class = registry.add_class("class", "Class");
  const MpiErrorCode code = registry.add_code(error_class, "code", "");
  if (refuses_for_lack_of_removal(registry, code)) return;

  registry.remove(code);
  BOOST_TEST((!registry.find_code("code") && !registry.find_code(code.value())));
  BOOST_TEST(checked(code.value()).name().empty());
  BOOST_TEST(registry.to_code([&] { throw MpiError{code}; }) == error_class.value());

  const MpiErrorCode again = registry.add_code(error_class, "code", "New text");
  BOOST_TEST(refuses(MPI_ERR_ARG, "not in the registry", [&] { registry.remove(code); }));
  BOOST_TEST(text_by_mpi(again.value()) == "New text");
}

BOOST_AUTO_TEST_CASE(a_removed_class_takes_its_codes_and_its_type_along) {
  const MpiErrorRegistry registry{"classes"};
  const MpiErrorClass gone = registry.add_class<GoneError>("gone", "Gone");
  const MpiErrorCode code = registry.add_code(gone, "code", "Code");
  if (refuses_for_lack_of_removal(registry, gone)) return;

  registry.remove(gone);
  BOOST_TEST((registry.classes().empty() && registry.codes().empty()));
  BOOST_TEST((checked(code.value()).error_class() == MPI_ERR_UNKNOWN));
  BOOST_TEST((checked(gone.value()).error_class() == MPI_ERR_UNKNOWN));
  BOOST_TEST(registry.to_code([&] { throw MpiError{code}; }) == MPI_ERR_UNKNOWN);
  BOOST_TEST(code.message() == "Code");

  const MpiErrorClass heir = registry.add_class("heir", "Heir");
  BOOST_TEST(refuses(MPI_ERR_ARG, "has been removed", [&] { registry.add_code(gone, "c", "C"); }));
  BOOST_CHECK_EXCEPTION(check_mpi(heir.value()), MpiError,
                        [](const MpiError& error) { return typeid(error) == typeid(MpiError); });
}

BOOST_AUTO_TEST_CASE(removed_codes_of_a_predefined_class_show_their_number_only) {
  const MpiErrorRegistry registry{"predefined"};
  const MpiErrorCode low = registry.add_code(MpiErrorClass{MPI_ERR_IO}, "low", "Low");
  const MpiErrorCode high = registry.add_code(MpiErrorClass{MPI_ERR_IO}, "high", "High");
  if (!MpiErrorRegistry::can_remove()) {
    BOOST_CHECK_THROW(registry.remove(low), MpiError);
    return;
  }
  registry.remove(high);
  registry.remove(low);
  BOOST_TEST(MpiErrorCode{low.value()}.message().empty());
  BOOST_TEST(MpiErrorCode{high.value()}.message().empty());
}

BOOST_AUTO_TEST_CASE(another_library_that_gets_a_removed_number_shows_its_own_text) {
  const MpiErrorRegistry registry{"reused"};
  const MpiErrorClass error_class = registry.add_class("class", "Class");
  const MpiErrorCode code = registry.add_code(error_class, "code", "Code");
  if (refuses_for_lack_of_removal(registry, code)) return;

  registry.remove(code);
  for (int i = 0; i < 10; ++i) {
    BOOST_TEST(MpiErrorCode{add_foreign_code(error_class.value(), "Theirs")}.message() == "Theirs");
  }
}

BOOST_AUTO_TEST_CASE(a_class_that_others_use_stays_whole) {
  const MpiErrorRegistry registry{"host"};
  const MpiErrorClass shared = registry.add_class("shared", "Shared");
  if (refuses_for_lack_of_removal(registry, shared)) return;

  const MpiErrorRegistry guest{"guest"};
  const MpiErrorCode code = guest.add_code(shared, "code", "Code");
  BOOST_TEST(
      refuses(MPI_ERR_ARG, "still has the code guest.code", [&] { registry.remove(shared); }));
  BOOST_TEST(refuses(MPI_ERR_ARG, "not in the registry host", [&] { registry.remove(code); }));
  BOOST_TEST(refuses(MPI_ERR_ARG, "MPI_ERR_IO is not in the registry",
                     [&] { registry.remove(MpiErrorClass{MPI_ERR_IO}); }));
  guest.remove(code);

  add_foreign_code(shared.value(), "Theirs");
  BOOST_TEST(says(thrown_by<MpiError>([&] { registry.remove(shared); }), "MPI keeps host.shared"));
  BOOST_TEST((registry.find_class("shared") == shared));
  BOOST_TEST(text_by_mpi(shared.value()) == "Shared");
}

BOOST_AUTO_TEST_CASE(adding_and_removing_never_fills_the_table) {
  const MpiErrorRegistry registry{"cycles"};
  if (refuses_for_lack_of_removal(registry, registry.add_class("class", "Class"))) return;
  for (int i = 0; i < 3000; ++i) {
    const MpiErrorClass error_class = registry.add_class("class", "Class");
    registry.add_code(error_class, "code", "Code");
    registry.remove(error_class);
  }
  BOOST_TEST(registry.classes().empty());
}

BOOST_AUTO_TEST_SUITE_END()
