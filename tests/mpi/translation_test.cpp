#include <functional>
#include <map>
#include <sstream>
#include <system_error>
#include <unordered_map>

#include "mpi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(error_translation)

using namespace papiary;
using namespace papiary::test;

struct NoConvergence : std::runtime_error {
  using runtime_error::runtime_error;
};

struct Stalled : NoConvergence {
  using NoConvergence::NoConvergence;
};

struct Oscillating : NoConvergence {
  using NoConvergence::NoConvergence;
};

struct Singular {
  int row;
};

struct TangledMesh : MpiError {
  using MpiError::MpiError;
};

// Each case has a registry of its own, under the name of the case.
struct Solver {
  template <class Exception>
  int code_of(Exception exception) const {
    return registry.to_code([&] { throw Exception{exception}; });
  }

  template <class Exception>
  int code_with_cause(Exception exception, int cause) const {
    return registry.to_code([&] {
      try {
        check_mpi(cause);
      } catch (...) {
        std::throw_with_nested(exception);
      }
    });
  }

  MpiErrorRegistry registry{boost::unit_test::framework::current_test_case().p_name.get()};
  MpiErrorClass numeric = registry.add_class("numeric", "Numerical failure");
  MpiErrorCode diverged = registry.add_code(numeric, "diverged", "The iteration diverged");
  MpiErrorCode stalled = registry.add_code(numeric, "stalled", "The iteration stalled");
};

BOOST_FIXTURE_TEST_CASE(any_type_and_those_derived_from_it_get_their_code, Solver) {
  registry.translate<NoConvergence>(diverged);
  registry.translate<Singular>(stalled);
  registry.translate<std::invalid_argument>(MPI_ERR_ARG);
  registry.translate<int>(MPI_ERR_INTERN);
  BOOST_TEST(code_of(NoConvergence{"no"}) == diverged);
  BOOST_TEST(code_of(Stalled{"no"}) == diverged);
  BOOST_TEST(code_of(Singular{3}) == stalled);
  BOOST_TEST(code_of(std::invalid_argument{"n < 0"}) == MPI_ERR_ARG);
  BOOST_TEST(code_of(7) == MPI_ERR_INTERN);
  BOOST_TEST(code_of(std::runtime_error{"a base"}) == MPI_ERR_OTHER);
}

BOOST_FIXTURE_TEST_CASE(the_most_derived_match_wins_in_any_order_of_translating, Solver) {
  registry.translate<NoConvergence>(diverged);
  registry.translate<Stalled>(stalled);
  registry.translate<std::exception>(MPI_ERR_INTERN);
  BOOST_TEST(code_of(Stalled{"no"}) == stalled);
  BOOST_TEST(code_of(Oscillating{"no"}) == diverged);
  BOOST_TEST(code_of(std::logic_error{"no"}) == MPI_ERR_INTERN);
}

BOOST_FIXTURE_TEST_CASE(of_two_unrelated_bases_the_one_translated_first_wins, Solver) {
  struct Both : NoConvergence, Singular {
    Both() : NoConvergence{"no"}, Singular{1} {}
  };
  registry.translate<Singular>(stalled);
  registry.translate<NoConvergence>(diverged);
  BOOST_TEST(code_of(Both{}) == stalled);
}

BOOST_FIXTURE_TEST_CASE(translating_a_standard_base_hides_no_code_that_says_more, Solver) {
  registry.translate<std::exception>(MPI_ERR_INTERN);
  registry.translate<std::system_error>(MPI_ERR_IO);
  const std::error_code busy = std::make_error_code(std::errc::device_or_resource_busy);
  BOOST_TEST(code_of(MpiError{diverged}) == diverged);
  BOOST_TEST(code_of(std::system_error{MpiError{diverged}.code()}) == diverged);
  BOOST_TEST(code_with_cause(std::runtime_error{"outer"}, MPI_ERR_TAG) == MPI_ERR_TAG);
  BOOST_TEST(code_of(std::bad_alloc{}) == MPI_ERR_NO_MEM);
  BOOST_TEST(MpiErrorCode{code_of(Error{busy, "busy"})}.error_class().name() == "generic");
  BOOST_TEST(code_of(std::system_error{busy}) == MPI_ERR_IO);
}

BOOST_FIXTURE_TEST_CASE(a_type_that_has_a_code_already_can_be_given_another, Solver) {
  registry.translate<std::bad_alloc>(MPI_ERR_NO_SPACE);
  registry.translate<Error>(MPI_ERR_INTERN);
  registry.translate<TangledMesh>(stalled);
  registry.translate<NoConvergence>(diverged);
  BOOST_TEST(code_of(std::bad_alloc{}) == MPI_ERR_NO_SPACE);
  BOOST_TEST(code_of(Error{std::make_error_code(std::errc::timed_out), "slow"}) == MPI_ERR_INTERN);
  BOOST_TEST(code_of(MpiError{MPI_ERR_TAG}) == MPI_ERR_TAG);
  BOOST_TEST(code_of(TangledMesh{MPI_ERR_TAG}) == stalled);
  BOOST_TEST(code_with_cause(NoConvergence{"outer"}, MPI_ERR_TAG) == diverged);
}

BOOST_FIXTURE_TEST_CASE(an_mpi_code_in_a_system_error_or_in_a_cause_is_kept, Solver) {
  BOOST_TEST(code_of(std::system_error{MpiError{diverged}.code(), "solving"}) == diverged);
  BOOST_TEST(code_with_cause(std::logic_error{"outer"}, diverged.value()) == diverged);
  BOOST_TEST(code_with_cause(MpiError{stalled}, diverged.value()) == stalled);
  const auto error = failure_of([&] {
    if (rank_in() == 1) throw std::system_error{MpiError{diverged}.code()};
  });
  BOOST_TEST(error.value() == diverged);
}

BOOST_FIXTURE_TEST_CASE(a_listed_type_from_one_rank_has_its_code_on_every_rank, Solver) {
  registry.translate<NoConvergence>(diverged);
  registry.translate<std::runtime_error>(stalled);
  const auto code_on_all = [&](auto exception) {
    return registry.to_code([&] {
      collectively<NoConvergence, std::range_error>(MPI_COMM_WORLD, [&] {
        if (rank_in() == 1) throw decltype(exception){exception};
      });
    });
  };
  BOOST_TEST(code_on_all(Stalled{"no"}) == diverged);
  BOOST_TEST(code_on_all(std::range_error{"no"}) == stalled);
}

BOOST_FIXTURE_TEST_CASE(check_throws_the_translated_type_for_an_own_code, Solver) {
  registry.translate<Singular>(diverged);
  registry.translate<NoConvergence>(diverged);
  registry.translate<std::domain_error>(diverged);
  registry.translate<TangledMesh>(stalled);
  const auto error = thrown_by<NoConvergence>([&] { registry.check(diverged.value(), "solving"); });
  BOOST_TEST(says(error, "solving: The iteration diverged [code "));
  const auto mesh = thrown_by<TangledMesh>([&] { registry.check(stalled.value(), "meshing"); });
  BOOST_TEST((mesh.code() == stalled));
  BOOST_TEST(mesh.message().starts_with("meshing: The iteration stalled [code "));
  registry.check(MPI_SUCCESS, "solving");
}

BOOST_FIXTURE_TEST_CASE(any_other_code_stays_an_mpi_error, Solver) {
  const MpiErrorCode theirs = MpiErrorRegistry{"theirs"}.add_code(numeric, "code", "Theirs");
  registry.translate<std::invalid_argument>(MPI_ERR_ARG);
  registry.translate<std::domain_error>(theirs);
  registry.translate<Singular>(stalled);
  registry.translate<NoConvergence>(diverged);
  for (const int rc : std::vector<int>{MPI_ERR_ARG, theirs.value(), stalled.value()}) {
    const auto error = thrown_by<MpiError>([&] { registry.check(rc, "halo"); });
    BOOST_TEST((error.value() == rc && error.message().starts_with("halo: ")));
  }
  BOOST_TEST(checked(diverged.value()).value() == diverged);
}

BOOST_FIXTURE_TEST_CASE(translations_and_messages_belong_to_the_name_of_the_registry, Solver) {
  const MpiErrorRegistry same{registry.name()};
  const MpiErrorRegistry other{"other"};
  registry.translate<NoConvergence>(diverged);
  BOOST_TEST(same.to_code([] { throw NoConvergence{"ours"}; }) == diverged);
  BOOST_TEST(other.to_code([] { throw NoConvergence{"theirs"}; }) == MPI_ERR_OTHER);
  BOOST_TEST(registry.last_error_message() == "ours");
  BOOST_TEST(other.last_error_message() == "theirs");
  BOOST_TEST(thrown_by<MpiError>([&] { other.check(diverged.value()); }).value() == diverged);
}

BOOST_FIXTURE_TEST_CASE(a_type_has_one_code_and_that_code_is_an_error, Solver) {
  registry.translate<NoConvergence>(diverged);
  registry.translate<const NoConvergence&>(diverged.value());
  BOOST_TEST(refuses(MPI_ERR_ARG, "already has the code",
                     [&] { registry.translate<NoConvergence>(stalled); }));
  for (const int junk : std::vector<int>{MPI_SUCCESS, -5}) {
    BOOST_TEST(
        refuses(MPI_ERR_ARG, "is not an error code", [&] { registry.translate<Singular>(junk); }));
  }
  BOOST_TEST(code_of(NoConvergence{"no"}) == diverged);
  BOOST_TEST(code_of(Singular{1}) == MPI_ERR_UNKNOWN);
  if (!MpiErrorRegistry::can_remove()) return;

  registry.remove(diverged);
  BOOST_TEST(code_of(NoConvergence{"no"}) == MPI_ERR_OTHER);
  BOOST_TEST(refuses(MPI_ERR_ARG, "removed", [&] { registry.translate<Singular>(diverged); }));
  registry.translate<NoConvergence>(stalled);
  BOOST_TEST(code_of(NoConvergence{"no"}) == stalled);
}

struct Carrier {
  int code;
};

BOOST_FIXTURE_TEST_CASE(a_function_reads_the_code_that_an_exception_carries, Solver) {
  registry.translate<Carrier>(&Carrier::code);
  registry.translate<Singular>([code = stalled, other = diverged](const Singular& singular) {
    return singular.row == 0 ? code : other;
  });
  BOOST_TEST(code_of(Carrier{MPI_ERR_TAG}) == MPI_ERR_TAG);
  BOOST_TEST(code_of(Singular{0}) == stalled);
  BOOST_TEST(code_of(Singular{1}) == diverged);
  const auto on_rank_1 = [&] {
    if (rank_in() == 1) throw Carrier{stalled.value()};
  };
  BOOST_TEST(failure_of(on_rank_1).value() == stalled);
}

BOOST_FIXTURE_TEST_CASE(a_function_that_gives_no_error_or_throws_translates_nothing, Solver) {
  struct Numbered : NoConvergence {
    using NoConvergence::NoConvergence;
  };
  registry.translate<NoConvergence>(diverged);
  registry.translate<Numbered>([](const auto& error) { return std::stoi(error.what()); });
  BOOST_TEST(code_of(Numbered{std::to_string(MPI_ERR_TAG)}) == MPI_ERR_TAG);
  for (const char* text : {"0", "-7", "no number"}) BOOST_TEST(code_of(Numbered{text}) == diverged);
}

BOOST_FIXTURE_TEST_CASE(a_function_replaces_a_function_and_does_not_mix_with_a_code, Solver) {
  struct Twice {};
  const auto tag = [](const auto& /*error*/) { return MPI_ERR_TAG; };
  registry.translate<Twice>([](const Twice&) { return MPI_ERR_ROOT; });
  registry.translate<Twice>(tag);
  BOOST_TEST(code_of(Twice{}) == MPI_ERR_TAG);
  BOOST_TEST(refuses(MPI_ERR_ARG, "has a function", [&] { registry.translate<Twice>(stalled); }));
  registry.translate<Stalled>(stalled);
  BOOST_TEST(refuses(MPI_ERR_ARG, "has the code", [&] { registry.translate<Stalled>(tag); }));
}

BOOST_FIXTURE_TEST_CASE(a_code_is_a_key_starts_as_success_and_is_an_error_code, Solver) {
  const MpiErrorCode again{stalled.value()};
  std::map<MpiErrorCode, int> ordered;
  std::unordered_map<MpiErrorCode, int> hashed;
  for (const MpiErrorCode& code : {stalled, diverged, again, {numeric}, {}}) {
    ++ordered[code];
    ++hashed[code];
  }
  BOOST_TEST(
      (ordered.size() == 4 && ordered[stalled] == 2 && hashed.size() == 4 && hashed[stalled] == 2));
  BOOST_TEST((ordered.begin()->first == MPI_SUCCESS && !std::error_code{MpiErrorCode{}}));

  const std::error_code converted = stalled;
  BOOST_TEST((converted && converted == stalled && converted != diverged));
  BOOST_TEST(converted == MpiError{stalled}.code());
  BOOST_TEST(says(converted.message(), "The iteration stalled"));
  BOOST_TEST(code_of(std::system_error{stalled}) == stalled);
}

BOOST_FIXTURE_TEST_CASE(a_class_that_is_thrown_as_the_code_keeps_its_class_in_mpi, Solver) {
  const int rc = code_of(MpiError{numeric});
  BOOST_TEST(class_by_mpi(rc) == numeric.value());
  BOOST_TEST(text_by_mpi(rc) == "Numerical failure");
  BOOST_TEST((rc == numeric && checked(rc).code() == MpiErrorCode{numeric}));
  BOOST_TEST(registry.codes().size() == 2U);

  registry.translate<NoConvergence>(numeric);
  BOOST_TEST(code_of(NoConvergence{"no"}) == rc);
  BOOST_TEST(says(thrown_by<NoConvergence>([&] { registry.check(rc); }), "Numerical failure"));
}

BOOST_FIXTURE_TEST_CASE(a_returned_code_replaces_the_message_of_an_earlier_exception, Solver) {
  BOOST_TEST(registry.last_error_message() == "");
  code_of(std::runtime_error{"earlier"});
  BOOST_TEST(registry.to_code([] { return 0; }) == MPI_SUCCESS);
  BOOST_TEST(registry.last_error_message() == "earlier");

  const MpiErrorsReturn guard{MPI_COMM_WORLD};
  BOOST_TEST(registry.to_code([] { return send_to_nobody(MPI_COMM_WORLD); }) != MPI_SUCCESS);
  BOOST_TEST(says(registry.last_error_message(), "class MPI_ERR_RANK]"));
}

BOOST_FIXTURE_TEST_CASE(each_thread_has_its_own_message_of_a_registry, Solver) {
  code_of(std::runtime_error{"main"});
  on_another_thread([&] {
    BOOST_TEST(registry.last_error_message() == "");
    BOOST_TEST(registry.to_code([&] { return stalled.value(); }) == stalled);
    BOOST_TEST(says(registry.last_error_message(), "The iteration stalled"));
  });
  BOOST_TEST(registry.last_error_message() == "main");
}

BOOST_FIXTURE_TEST_CASE(to_code_with_a_communicator_calls_its_handler_on_failure, Solver) {
  static std::function<void(MPI_Comm, int)> on_error;
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  struct Handler {
    static void call(MPI_Comm* comm, int* rc, ...) { on_error(*comm, *rc); }
  };
  MPI_Comm_create_errhandler(Handler::call, &handler);
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup(MPI_COMM_WORLD, &comm);
  MPI_Comm_set_errhandler(comm, handler);
  std::vector<int> codes;
  std::string message;
  on_error = [&](MPI_Comm raised_on, int rc) {
    BOOST_TEST((raised_on == (rc == stalled ? MPI_COMM_WORLD : comm)));
    codes.push_back(rc);
    message = registry.last_error_message();
  };

  registry.translate<NoConvergence>(diverged);
  BOOST_TEST(registry.to_code(comm, [] {}) == MPI_SUCCESS);
  BOOST_TEST(registry.to_code(comm, [] { throw NoConvergence{"at step 12"}; }) == diverged);
  BOOST_TEST(message == "at step 12");
  BOOST_TEST(registry.to_code(comm, []() -> int { return MPI_ERR_TAG; }) == MPI_ERR_TAG);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  BOOST_TEST(registry.to_code(MPI_COMM_NULL, [&] { return stalled.value(); }) == stalled);
  BOOST_TEST((codes == std::vector<int>{diverged.value(), MPI_ERR_TAG, stalled.value()}));

  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_free(&comm);
  MPI_Errhandler_free(&handler);
}

BOOST_AUTO_TEST_CASE(codes_print_and_compare_with_numbers_and_numbers_stand_for_codes) {
  const MpiErrorRegistry registry{"io"};
  const MpiErrorCode code = registry.add_code(MPI_ERR_IO, "checkpoint", "Bad checkpoint");
  std::ostringstream out;
  out << code << '\n' << code.error_class();
  BOOST_TEST(out.str() ==
             "Bad checkpoint [code io.checkpoint, class MPI_ERR_IO]\n"
             "input or output failed [class MPI_ERR_IO]");
  const int rc = code.value();
  BOOST_TEST((rc == code && code == rc && code != MPI_ERR_IO && MPI_SUCCESS != code));
  const MpiError error{MPI_ERR_ARG, "n < 0"};
  BOOST_TEST(error.message() == "n < 0: invalid argument [class MPI_ERR_ARG]");
  BOOST_TEST(error.where().line() == __LINE__ - 2U);
}

BOOST_AUTO_TEST_SUITE_END()
