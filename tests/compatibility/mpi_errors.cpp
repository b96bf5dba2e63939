// Release 0.1's papiary/mpi.hpp, on 2 ranks.

#include <array>
#include <papiary/mpi.hpp>
#include <stdexcept>

#include "require.hpp"

namespace {

using papiary::MpiError;
using papiary::MpiErrorClass;
using papiary::MpiErrorCode;
using papiary::MpiErrorRegistry;
using papiary::MpiErrorsReturn;

static_assert(std::derived_from<MpiError, papiary::Error>);
static_assert(std::derived_from<papiary::MpiStatusError, MpiError>);
static_assert(std::derived_from<papiary::CollectiveError, MpiError>);
static_assert(std::copyable<MpiErrorClass> && std::copyable<MpiErrorCode>);
static_assert(std::copyable<MpiErrorRegistry> && std::movable<MpiErrorsReturn>);
static_assert(MpiErrorRegistry::max_name_size > 0 && MpiErrorRegistry::max_text_size > 0);

struct MeshError : MpiError {
  using MpiError::MpiError;
};

struct WordedError : MpiError {
  explicit WordedError(const MpiErrorCode& code) : MpiError{"Own words", code, here} {}
};

void predefined_errors() {
  const MpiErrorClass io{MPI_ERR_IO};
  require(io.value() == MPI_ERR_IO && io.name() == "MPI_ERR_IO" && !io.message().empty());
  require(io == MPI_ERR_IO && io != MpiErrorClass{MPI_ERR_RANK});
  const MpiErrorCode code = io;
  require(code == MpiErrorCode{MPI_ERR_IO} && code.value() == MPI_ERR_IO);
  require(code.error_class() == io && code.name() == io.name() && code.message() == io.message());

  const MpiError error{code};
  require(error.value() == MPI_ERR_IO && error.error_class() == io && error.name() == io.name());
  require(error.code() == code && contains(MpiError{code, "context"}.what(), "context"));
  require(MpiError{code, "context", here}.where().line() == here.line());
  require(WordedError{code}.message() == "Own words");
}

void checking() {
  using papiary::check_mpi, papiary::MpiStatusError;
  check_mpi(MPI_SUCCESS);
  check_mpi(MPI_SUCCESS, here);
  check_mpi(MPI_SUCCESS, "context", here);
  require(thrown_by<MpiError>([] { check_mpi(MPI_ERR_IO); }).error_class() == MPI_ERR_IO);
  require(contains(thrown_by<MpiError>([] { check_mpi(MPI_ERR_IO, "saving"); }).what(), "saving"));

  std::array<MPI_Status, 2> statuses{};
  statuses[1].MPI_ERROR = MPI_ERR_TRUNCATE;
  check_mpi(MPI_SUCCESS, statuses, here);
  const auto error = thrown_by<MpiStatusError>([&] { check_mpi(MPI_ERR_IN_STATUS, statuses); });
  const std::span<const MpiErrorCode> codes = error.request_codes();
  require(codes.size() == 2 && codes[1].error_class() == MPI_ERR_TRUNCATE);
  const MpiErrorCode in_status{MPI_ERR_IN_STATUS};
  require(MpiStatusError{in_status, {codes[1]}}.request_codes().size() == 1);
  require(MpiStatusError{in_status, {}, here}.request_codes().empty());
}

void returning_errors() {
  const auto returns = [](MPI_Comm comm) {
    return MPI_Send(nullptr, 0, MPI_INT, 99, 0, comm) != MPI_SUCCESS;
  };
  {
    const MpiErrorsReturn guard;
    const MpiErrorsReturn located{here};
    require(returns(MPI_COMM_WORLD) && returns(MPI_COMM_SELF));
  }
  const MpiErrorsReturn guard{MPI_COMM_WORLD};
  const MpiErrorsReturn located{MPI_COMM_SELF, here};
  require(returns(MPI_COMM_WORLD) && returns(MPI_COMM_SELF));
  have_type<MpiErrorsReturn>(MpiErrorsReturn::file(MPI_FILE_NULL),
                             MpiErrorsReturn::file(MPI_FILE_NULL, here));
  thrown_by<MpiError>([] { return MpiErrorsReturn::window(MPI_WIN_NULL); });
  thrown_by<MpiError>([] { return MpiErrorsReturn::window(MPI_WIN_NULL, here); });
}

void own_errors() {
  const MpiErrorRegistry registry{"solver"};
  require(registry.name() == "solver" && MpiErrorRegistry{"solver", here}.name() == "solver");
  const MpiErrorClass plain = registry.add_class("plain", "Plain");
  const MpiErrorClass mesh = registry.add_class<MeshError>("mesh", "Bad mesh", here);
  const MpiErrorCode folded = registry.add_code(mesh, "folded", "A cell is folded");
  require(folded == registry.add_code(mesh, "folded", "A cell is folded", here));
  require(folded.error_class() == mesh && folded.message() == "A cell is folded");
  require(registry.find_class("plain") == plain && registry.find_class(mesh.value()) == mesh);
  require(registry.find_code("folded") == folded && registry.find_code(folded.value()) == folded);
  require(registry.classes() == std::vector{mesh, plain} && registry.codes().at(0) == folded);

  registry.check(MPI_SUCCESS, here);
  require(thrown_by<MeshError>([&] { registry.check(folded.value()); }).code() == folded);
  require(registry.to_code([] {}) == MPI_SUCCESS && registry.to_code([] { return 3; }) == 3);
  require(registry.to_code([&] { throw MeshError{folded}; }) == folded.value());

  if constexpr (MpiErrorRegistry::can_remove()) {
    registry.remove(folded);
    registry.remove(plain, here);
    require(registry.codes().empty());
  } else {
    thrown_by<MpiError>([&] { registry.remove(folded); });
  }
}

void failing_together() {
  using papiary::CollectiveError, papiary::collectively;
  int rank = 0;
  collectively(MPI_COMM_WORLD, [&] { MPI_Comm_rank(MPI_COMM_WORLD, &rank); });
  const auto own_rank = [&]() -> int& { return rank; };
  require(&collectively(MPI_COMM_WORLD, own_rank, here) == &rank);
  require(collectively(MPI_COMM_WORLD, [] { return 3; }) == 3);
  require(&collectively<decltype(own_rank)&>(MPI_COMM_WORLD, own_rank) == &rank);

  const auto error = thrown_by<CollectiveError>([&] {
    collectively(MPI_COMM_WORLD, [&] {
      if (rank == 1) throw std::runtime_error{"no input"};
    });
  });
  require(error.origin_rank() == 1 && error.failed_count() == 1);
  require(contains(error.what(), "no input"));
  const MpiErrorCode io{MPI_ERR_IO};
  require(CollectiveError{io, 3, 2, "cause"}.origin_rank() == 3);
  require(CollectiveError{io, 3, 2, "cause", here}.failed_count() == 2);
}

// Compiled and not run.
[[maybe_unused, noreturn]] void ending_the_job(const std::exception_ptr& error) {
  if (error) papiary::abort_job(error);
  papiary::abort_job();
}

}  // namespace

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  have_type<std::terminate_handler>(papiary::abort_job_on_terminate());
  predefined_errors();
  checking();
  returning_errors();
  own_errors();
  failing_together();
  MPI_Finalize();
}
