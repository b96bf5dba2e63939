#include <exception>
#include <ios>
#include <new>
#include <stdexcept>
#include <string>

#include "mpi/helpers.hpp"

namespace {

enum class Norm : char { maximum, euclidean };

struct Located {
  long long cell = 0;
};

struct NoConvergence : std::runtime_error, Located {
  using runtime_error::runtime_error;
  int step = 0;
  double residual = 0;
  Norm norm = Norm::maximum;
  std::string solver;
  int not_named = -1;
};

struct BadCell : papiary::MpiError {
  using MpiError::MpiError;
  int cell = 0;
};

static_assert(papiary::MpiErrorType<BadCell> && !papiary::MpiErrorType<NoConvergence>);
static_assert(papiary::ListableException<std::runtime_error> && !papiary::ListableException<int>);

}  // namespace

template <>
inline constexpr auto papiary::exception_members<NoConvergence> =
    std::tuple{&NoConvergence::step, &NoConvergence::solver, &NoConvergence::residual,
               &NoConvergence::norm, &NoConvergence::cell};

template <>
inline constexpr auto papiary::exception_members<BadCell> = std::tuple{&BadCell::cell};

// collectively<Exceptions...>. It needs three ranks.
BOOST_AUTO_TEST_SUITE(collective_types)

using namespace papiary;
using namespace papiary::test;

struct MeshError : MpiError {
  using MpiError::MpiError;
};

struct TornMesh : MeshError {
  using MeshError::MeshError;
};

struct Prefixed final : std::runtime_error {
  explicit Prefixed(const std::string& why) : std::runtime_error{"solver: " + why} {}
};

struct WithoutBase {
  explicit WithoutBase(std::string reason) : why{std::move(reason)} {}
  [[nodiscard]] const char* what() const { return why.c_str(); }
  std::string why;
};

MpiErrorCode tangled(std::string_view library) {
  const MpiErrorRegistry registry{library};
  return registry.add_code(registry.add_class<MeshError>("mesh", "Mesh"), "tangled", "Tangled");
}

struct WithItsOwnCode : MpiError {
  explicit WithItsOwnCode(const std::string& why) : MpiError{tangled("own"), why} {}
};

void nothing() {}

template <class Exception>
constexpr bool can_be_listed = requires { collectively<Exception>(MPI_COMM_WORLD, nothing); };

static_assert(can_be_listed<MpiError> && can_be_listed<std::out_of_range>);
static_assert(!can_be_listed<int> && !can_be_listed<std::bad_alloc>);

// What this rank catches as `Caught` when rank 1 throws `thrown`.
template <class Caught, class Thrown>
Caught arrival_as(const Thrown& thrown) {
  return thrown_by<Caught>([&] {
    collectively<MeshError, Caught>(MPI_COMM_WORLD, [&] {
      if (rank_in() == 1) throw Thrown{thrown};
    });
  });
}

// The catch block that this rank takes.
template <class Function>
std::string block_for(Function function) {
  try {
    collectively<MeshError, std::invalid_argument>(MPI_COMM_WORLD, function);
    return "none";
  } catch (const TornMesh&) {
    return "torn";
  } catch (const MeshError&) {
    return "mesh";
  } catch (const std::invalid_argument&) {
    return "argument";
  } catch (const CollectiveError&) {
    return "collective";
  }
}

BOOST_AUTO_TEST_CASE(success_gives_the_result_and_a_function_type_may_still_be_named) {
  BOOST_TEST(collectively<MeshError>(MPI_COMM_WORLD, [] { return rank_in(); }) == rank_in());
  collectively<void (*)()>(MPI_COMM_WORLD, nothing);
}

BOOST_AUTO_TEST_CASE(a_type_that_one_rank_registered_arrives_with_its_code_message_and_place) {
  const auto step = [] {
    if (rank_in() == 1) check_mpi(tangled("lonely").value(), "cell 7");
  };
  const std::string line = std::to_string(__LINE__ - 2);
  const auto error = thrown_by<MeshError>([&] { collectively<MeshError>(MPI_COMM_WORLD, step); });
  const std::string message = "cell 7: Tangled [code lonely.tangled, class lonely.mesh]";
  BOOST_TEST(error.message() == message);
  BOOST_TEST(error.what() == message + " (at " __FILE__ ":" + line + ")");
  BOOST_TEST((error.code() == tangled("lonely")));
}

BOOST_AUTO_TEST_CASE(a_type_made_from_a_message_arrives_with_just_that_message) {
  const std::string text(200'000, 'x');
  BOOST_TEST((arrival_as<std::invalid_argument>(std::invalid_argument{text}).what() == text));
  BOOST_TEST(arrival_as<Prefixed>(Prefixed{"too stiff"}).what() == "solver: too stiff");
  BOOST_TEST(arrival_as<WithoutBase>(WithoutBase{"too stiff"}).why == "too stiff");

  const WithItsOwnCode thrown{"cell 7"};
  const auto arrived = arrival_as<WithItsOwnCode>(thrown);
  BOOST_TEST(arrived.what() == thrown.what());
  BOOST_TEST(arrived.value() == thrown.value());
}

BOOST_AUTO_TEST_CASE(the_members_that_are_named_have_the_origins_values_on_every_rank) {
  const std::string solver = std::string(5000, 'g') + '\0' + "mres";
  NoConvergence thrown{"no convergence"};
  thrown.step = 499 + rank_in();
  thrown.residual = 3.5e4;
  thrown.norm = Norm::euclidean;
  thrown.solver = solver;
  thrown.cell = 1LL << 40;
  thrown.not_named = 7;
  DeferredFailure failure;
  if (rank_in() > 0) failure.attempt([&] { throw NoConvergence{thrown}; });
  for (const NoConvergence& error :
       {arrival_as<NoConvergence>(thrown),
        thrown_by<NoConvergence>([&] { failure.check<NoConvergence>(MPI_COMM_WORLD); })}) {
    BOOST_TEST(error.what() == "no convergence");
    BOOST_TEST(error.step == 500);
    BOOST_TEST(error.residual == 3.5e4);
    BOOST_TEST((error.norm == Norm::euclidean && error.solver == solver));
    BOOST_TEST(error.cell == 1LL << 40);
    BOOST_TEST(error.not_named == -1);
  }

  BadCell bad{MPI_ERR_ARG};
  bad.cell = 7;
  BOOST_TEST(arrival_as<BadCell>(bad).cell == 7);
}

BOOST_AUTO_TEST_CASE(a_system_error_arrives_with_its_code) {
  const auto full = std::make_error_code(std::errc::no_space_on_device);
  for (const std::error_code code : {full, {std::io_errc::stream}, {tangled("system")}}) {
    const std::ios_base::failure thrown{"no checkpoint", code};
    const auto arrived = arrival_as<std::ios_base::failure>(thrown);
    BOOST_TEST(arrived.code() == code);
    BOOST_TEST(arrived.what() == thrown.what());
  }
}

BOOST_AUTO_TEST_CASE(the_errors_say_so_if_only_some_ranks_gave_the_class_its_type) {
  const MpiErrorRegistry registry{"uneven"};
  const auto step = [] {
    if (rank_in() == 1) check_mpi(tangled("uneven").value());
  };
  if (rank_in() == 0) registry.add_class<BadCell>("mesh", "Mesh");
  const std::string difference = "add_class has given uneven.mesh the type ";
  const CollectiveError error = failure_of(step);
  BOOST_TEST(says(error, difference));
  BOOST_TEST(says(error, "BadCell on rank 0 but not on rank 1"));
  const std::string own{checked(error.value()).message()};
  BOOST_TEST(own.starts_with(difference) == (rank_in() != 0));
  if (rank_in() != 2) return;
  BOOST_TEST(says(own, "BadCell on rank 0 but not on rank 2: Tangled"));
  registry.add_class<BadCell>("mesh", "Mesh");
  BOOST_TEST(checked(error.value()).message().starts_with("Tangled"));
}

BOOST_AUTO_TEST_CASE(ranks_that_gave_the_class_the_same_type_hear_nothing_of_it) {
  const MpiErrorCode code = tangled("even");
  BOOST_TEST(failure_of([&] { check_mpi(code.value()); }).message().ends_with("even.mesh]"));
}

BOOST_AUTO_TEST_CASE(a_rank_that_skips_inner_calls_fails_them_and_its_type_arrives_outside) {
  int inner_failures = 0;
  const auto inner = [&] {
    try {
      collectively<std::out_of_range>(MPI_COMM_WORLD, nothing);
    } catch (const CollectiveError& error) {
      BOOST_TEST(error.message() == "rank 1 failed: Tangled [code skip.tangled, class skip.mesh]");
      if (++inner_failures == 2) throw;
    }
  };
  const MpiErrorCode code = tangled("skip");
  BOOST_TEST(block_for([&] {
               if (rank_in() == 1) throw MeshError{code};
               collectively(MPI_COMM_WORLD, [&] { inner(), inner(); });
             }) == "mesh");
  BOOST_TEST(inner_failures == (rank_in() == 1 ? 0 : 2));
  BOOST_TEST(block_for(nothing) == "none");
}

BOOST_AUTO_TEST_CASE(the_last_message_says_the_failure_once_and_with_its_rank) {
  const MpiErrorRegistry registry{"once"};
  const auto message_when = [&](const char* of_rank_2, bool listed) {
    const auto step = [&] {
      if (rank_in() == 1) throw std::domain_error{"zero pivot"};
      if (rank_in() == 2 && of_rank_2 != nullptr) throw std::domain_error{of_rank_2};
    };
    const int rc = registry.to_code([&] {
      listed ? collectively<std::domain_error>(MPI_COMM_WORLD, step)
             : collectively(MPI_COMM_WORLD, step);
    });
    BOOST_TEST(rc == MPI_ERR_OTHER);
    return registry.last_error_message();
  };
  const std::string both = "rank 1 and 1 other failed: zero pivot";
  for (const bool listed : {true, false}) {
    BOOST_TEST(message_when(nullptr, listed) == "rank 1 failed: zero pivot");
    BOOST_TEST(message_when("zero pivot", listed) == both);
    BOOST_TEST(message_when("no root", listed) ==
               (rank_in() == 2 ? both + "; on this rank: no root" : both));
  }
}

BOOST_AUTO_TEST_CASE(all_ranks_take_the_block_of_the_lowest_whatever_each_threw) {
  const auto block_when_first_throws = [](auto first) {
    return block_for([&] {
      if (rank_in() == 0) throw first;
      if (rank_in() == 2) throw std::invalid_argument{"no"};
    });
  };
  BOOST_TEST(block_when_first_throws(MeshError{tangled("blocks")}) == "mesh");
  BOOST_TEST(block_when_first_throws(TornMesh{tangled("blocks")}) == "mesh");
  BOOST_TEST(block_when_first_throws(std::invalid_argument{"no"}) == "argument");
  BOOST_TEST(block_when_first_throws(MpiError{tangled("blocks")}) == "collective");
  BOOST_TEST(block_when_first_throws(std::logic_error{"no"}) == "collective");
}

BOOST_AUTO_TEST_CASE(the_origin_the_count_and_the_causes_are_nested_in_it) {
  try {
    collectively<std::runtime_error>(MPI_COMM_WORLD, [] {
      if (rank_in() > 0) throw_with_cause(std::runtime_error{"no checkpoint"}, "quota exceeded");
    });
    BOOST_ERROR("nothing was thrown");
  } catch (const std::runtime_error& error) {
    BOOST_TEST(error.what() == "no checkpoint");
    BOOST_TEST(thrown_by<CollectiveError>([&] { std::rethrow_if_nested(error); }).message() ==
               "rank 1 and 1 other failed: no checkpoint; caused by: quota exceeded");
  }
}

BOOST_AUTO_TEST_CASE(a_type_passes_through_an_inner_call_whichever_call_lists_it) {
  const auto step = [] {
    if (rank_in() == 2) throw MeshError{tangled("inner")};
  };
  const auto plain = [&] { collectively(MPI_COMM_WORLD, step); };
  const auto listing = [&] { collectively<MeshError>(MPI_COMM_WORLD, step); };
  BOOST_TEST(block_for(plain) == "mesh");
  BOOST_TEST(block_for(listing) == "mesh");
  BOOST_TEST(failure_of(listing).message().starts_with("rank 2 failed: Tangled"));
}

BOOST_AUTO_TEST_SUITE_END()
