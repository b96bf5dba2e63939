#include <exception>
#include <new>
#include <stdexcept>
#include <string>

#include "mpi/helpers.hpp"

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
