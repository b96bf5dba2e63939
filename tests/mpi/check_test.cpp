#include "papiary/mpi/check.hpp"

#include <array>
#include <climits>
#include <random>
#include <string>
#include <type_traits>

#include "mpi/helpers.hpp"
#include "papiary/mpi/detail/mpich_value.hpp"
#include "papiary/mpi/detail/predefined_classes.hpp"

BOOST_AUTO_TEST_SUITE(mpi_check)

using namespace papiary;
using namespace papiary::test;

static_assert(std::is_nothrow_copy_constructible_v<MpiError>);
static_assert(std::is_nothrow_copy_constructible_v<MpiStatusError>);
static_assert(std::is_nothrow_copy_constructible_v<CollectiveError>);

std::string number_only(int value, const std::string& error_class = "MPI_ERR_UNKNOWN") {
  return "MPI error [code " + std::to_string(value) + ", class " + error_class + "]";
}

// First, while no other library has a class that junk could fall into.
BOOST_AUTO_TEST_CASE(any_int_throws_and_shows_its_number) {
  const MpiErrorRegistry registry{"junk"};
  registry.add_code(registry.add_class("class", "Class"), "code", "Code");

  std::vector<int> values;
  std::mt19937 random{1};
  for (int i = 0; i < 2048; ++i) {
    const int index = i << 8;
    values.insert(values.end(), {i + 1, static_cast<int>(random() | 1U), 0x04000006 | index,
                                 0x40000005 | index, 0x40000001 | index, 0x40000081 | index});
  }
  for (const int value : values) {
    const MpiError error = checked(value);
    BOOST_TEST(error.value() == value);
    if (error.name().empty()) BOOST_TEST(says(error, std::to_string(value)));
  }
}

BOOST_AUTO_TEST_CASE(a_number_that_means_nothing_gets_no_text) {
  for (const int value : {-1, -7, INT_MIN, INT_MAX, 1 << 20, 0x40000000, 0x40050505, 0x400500f0}) {
    BOOST_TEST(checked(value).message() == number_only(value));
  }
}

BOOST_AUTO_TEST_CASE(an_unknown_code_in_a_registered_class_shows_its_number_only) {
  const int value = MpiErrorRegistry{"junk"}.add_class("class", "Class").value() + 0x50000;
  BOOST_TEST(checked(value).message() ==
             number_only(value, mpi_is_mpich() ? "junk.class" : "MPI_ERR_UNKNOWN"));
}

BOOST_AUTO_TEST_CASE(success_throws_nothing) {
  BOOST_CHECK_NO_THROW(check_mpi(MPI_SUCCESS));
  BOOST_CHECK_NO_THROW(check_mpi(MPI_SUCCESS, "context"));
  BOOST_CHECK_NO_THROW(check_mpi(MPI_SUCCESS, std::array<MPI_Status, 2>{}));
}

BOOST_AUTO_TEST_CASE(a_send_to_a_rank_that_does_not_exist_throws_mpi_err_rank) {
  const MpiErrorsReturn guard{MPI_COMM_WORLD};
  const int rc = send_to_nobody(MPI_COMM_WORLD);
  const auto error = thrown_by<MpiError>([&] { check_mpi(rc, "MPI_Send"); });
  BOOST_TEST(error.where().line() == __LINE__ - 1U);
  BOOST_TEST(error.value() == rc);
  BOOST_TEST((error.error_class() == MpiErrorClass{MPI_ERR_RANK}));
  BOOST_TEST(error.message().starts_with("MPI_Send: invalid rank"));
  BOOST_TEST(error.message().ends_with("class MPI_ERR_RANK]"));
  BOOST_TEST(error.code().category().name() == "MPI");
  BOOST_TEST(error.code().message().starts_with("invalid rank"));
  if (mpi_is_mpich()) BOOST_TEST(says(error, "Invalid rank has value"));
}

BOOST_AUTO_TEST_CASE(an_old_code_keeps_its_class_after_many_further_errors) {
  const MpiErrorsReturn guard{MPI_COMM_WORLD};
  const int rc = send_to_nobody(MPI_COMM_WORLD);
  for (int i = 0; i < 200; ++i) MPI_Send(nullptr, -1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  BOOST_TEST(refuses(MPI_ERR_RANK, "invalid rank", [&] { check_mpi(rc); }));
}

BOOST_AUTO_TEST_CASE(predefined_classes_have_the_same_name_and_text_on_every_mpi) {
  BOOST_TEST(checked(MPI_ERR_TRUNCATE).message() ==
             "message truncated on receive [class MPI_ERR_TRUNCATE]");
  BOOST_TEST(checked(MPI_ERR_NO_MEM).message() == "out of memory [class MPI_ERR_NO_MEM]");
  BOOST_TEST(MpiErrorClass{MPI_ERR_NO_SUCH_FILE}.name() == "MPI_ERR_NO_SUCH_FILE");
  BOOST_TEST(MpiErrorClass{MPI_ERR_NO_SUCH_FILE}.message() == "no such file");
  for (const auto& predefined : detail::predefined_classes) {
    BOOST_TEST(class_by_mpi(predefined.value) == predefined.value);
    BOOST_TEST(MpiErrorCode{predefined.value}.error_class().name() == predefined.name);
  }
}

BOOST_AUTO_TEST_CASE(a_missing_file_is_reported_as_one) {
  MPI_File file = MPI_FILE_NULL;
  const MpiError error =
      checked(MPI_File_open(MPI_COMM_SELF, "no such file", MPI_MODE_RDONLY, MPI_INFO_NULL, &file));
  BOOST_TEST((error.error_class() == MPI_ERR_NO_SUCH_FILE));
  BOOST_TEST(error.message().starts_with("no such file"));
}

BOOST_AUTO_TEST_CASE(classes_and_codes_of_other_libraries_show_their_text) {
  const int theirs = add_foreign_class("Their class");
  const int code = add_foreign_code(theirs, "Their code");
  BOOST_TEST(refuses(theirs, "Their class", [&] { check_mpi(theirs); }));
  BOOST_TEST(refuses(theirs, "Their code", [&] { check_mpi(code); }));
  BOOST_TEST(checked(code).error_class().message() == "Their class");

  int silent = 0;
  MPI_Add_error_code(theirs, &silent);
  BOOST_TEST(checked(silent).message() == number_only(silent, std::to_string(theirs)));
}

BOOST_AUTO_TEST_CASE(a_foreign_code_in_a_predefined_class_shows_no_text_but_its_own) {
  const MpiErrorCode code{add_foreign_code(MPI_ERR_IO, "Their disk")};
  BOOST_TEST((code.error_class() == MPI_ERR_IO));
  // Before 4.2, MPICH does not mark it as added, and takes it for one of its own messages.
  const bool confused = mpi_is_mpich() && !detail::MpichValue{code.value()}.is_dynamic();
  BOOST_TEST(code.message() == (confused ? "input or output failed" : "Their disk"));
}

BOOST_AUTO_TEST_CASE(a_foreign_code_under_mpi_err_unknown_is_no_class) {
  const int value = add_foreign_code(MPI_ERR_UNKNOWN, "Their riddle");
  BOOST_TEST((MpiErrorCode{value}.error_class() == MPI_ERR_UNKNOWN));
  BOOST_TEST(refuses(MPI_ERR_ARG, "is not an error class", [&] {
    MpiErrorRegistry{"guest"}.add_code(MpiErrorClass{value}, "code", "Code");
  }));
}

BOOST_AUTO_TEST_CASE(a_foreign_code_under_mpi_success_is_still_an_error) {
  BOOST_TEST((checked(add_foreign_code(MPI_SUCCESS, "Odd")).error_class() == MPI_ERR_UNKNOWN));
}

BOOST_AUTO_TEST_CASE(an_error_can_be_described_inside_a_handler) {
  static std::string seen;
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  struct Handler {
    static void note(MPI_Comm* /*comm*/, int* rc, ...) {
      seen = MpiErrorCode{*rc}.error_class().name();
    }
  };
  MPI_Comm_create_errhandler(Handler::note, &handler);
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_set_errhandler(comm, handler);
  send_to_nobody(comm);
  BOOST_TEST(seen == "MPI_ERR_RANK");
  MPI_Errhandler_free(&handler);
  MPI_Comm_free(&comm);
}

BOOST_AUTO_TEST_CASE(statuses_show_which_request_failed) {
  const MpiErrorsReturn guard{};
  if (rank_in() == 1) {
    // With threads, Open MPI 4's MPI_Waitall hangs on a request that has failed before the call.
    MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    std::this_thread::sleep_for(std::chrono::milliseconds{200});
    const int sent[] = {1, 2};
    for (int tag = 0; tag < 3; ++tag) {
      MPI_Send(sent, tag == 1 ? 2 : 1, MPI_INT, 0, tag, MPI_COMM_WORLD);
    }
    return;
  }
  std::array<int, 3> received{};
  std::array<MPI_Request, 3> requests{};
  for (std::size_t i = 0; i < 3; ++i) {
    MPI_Irecv(&received[i], 1, MPI_INT, 1, static_cast<int>(i), MPI_COMM_WORLD, &requests[i]);
  }
  MPI_Send(nullptr, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);

  std::array<MPI_Status, 3> statuses{};
  const int rc = MPI_Waitall(3, requests.data(), statuses.data());
  const auto error = thrown_by<MpiStatusError>([&] { check_mpi(rc, statuses); });
  BOOST_TEST((error.error_class() == MPI_ERR_IN_STATUS));
  BOOST_TEST(says(error, "1 of 3 requests failed"));
  BOOST_TEST(says(error, "request 1: message truncated"));
  const auto codes = error.request_codes();
  BOOST_TEST_REQUIRE(codes.size() == 3U);
  BOOST_TEST(codes[0].value() == MPI_SUCCESS);
  BOOST_TEST((codes[1].error_class() == MPI_ERR_TRUNCATE));
  // This message is among the last in MPICH's table, whose size differs in each version.
  const bool has_stack = text_by_mpi(codes[1].value()).find("error stack") != std::string::npos;
  if (has_stack) BOOST_TEST(says(codes[1].message(), "error stack"));
  if (codes[2].error_class() == MPI_ERR_PENDING) {
    check_mpi(MPI_Wait(&requests[2], MPI_STATUS_IGNORE));
  }
  BOOST_TEST(received[2] == 1);
}

BOOST_AUTO_TEST_CASE(the_message_lists_four_requests_and_the_exception_keeps_all) {
  std::vector<MPI_Status> statuses(1000);
  for (MPI_Status& status : statuses) status.MPI_ERROR = MPI_ERR_TAG;
  const auto error = thrown_by<MpiStatusError>([&] { check_mpi(MPI_ERR_IN_STATUS, statuses); });
  BOOST_TEST(error.request_codes().size() == 1000U);
  BOOST_TEST(error.message().starts_with("1000 of 1000 requests failed"));
  BOOST_TEST(error.message().ends_with("request 3: invalid tag [class MPI_ERR_TAG]"));
}

BOOST_AUTO_TEST_CASE(statuses_are_not_read_under_another_class) {
  std::array<MPI_Status, 1> statuses{};
  statuses[0].MPI_ERROR = MPI_ERR_TAG;
  BOOST_TEST(thrown_by<MpiError>([&] { check_mpi(MPI_ERR_COUNT, statuses); }).message() ==
             "invalid count [class MPI_ERR_COUNT]");
}

BOOST_AUTO_TEST_SUITE_END()
