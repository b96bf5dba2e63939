#pragma once

/// @file
/// A failure on one rank, thrown on all.

#include <mpi.h>

#include <array>
#include <concepts>
#include <source_location>
#include <type_traits>
#include <utility>

#include "papiary/mpi/collective_error.hpp"
#include "papiary/mpi/detail/step.hpp"
#include "papiary/mpi/exception_types.hpp"

namespace papiary {

/// Calls `function`, and returns the result if the function threw on no rank of `comm`. Otherwise
/// every rank throws `CollectiveError`. The first call on `comm` makes a private communicator,
/// which is freed with `comm`. After that, success costs one allreduce and no allocation.
///
/// Every rank of `comm` must make this call. `function` must not skip, by throwing, a send, a
/// receive or a collective call that another rank waits for; see `DeferredFailure` and
/// `abort_job_on_hang`. Throws `MpiError`, without calling `function`, for `MPI_COMM_NULL`, for an
/// intercommunicator and when MPI is not running.
template <std::invocable Function>
std::invoke_result_t<Function> collectively(
    MPI_Comm comm, Function&& function,
    std::source_location where = std::source_location::current()) {
  return detail::run_step(comm, std::forward<Function>(function), {}, where);
}

/// The same, with a list of types that arrive as themselves, as in `collectively<MeshError>`. If
/// the exception of the lowest rank that failed is of a listed type, every rank throws the first
/// such type, with that code and message, and with the `CollectiveError` as its nested cause.
///
/// Every rank must give the same list.
template <ListableException Exception, ListableException... Others, std::invocable Function>
std::invoke_result_t<Function> collectively(
    MPI_Comm comm, Function&& function,
    std::source_location where = std::source_location::current()) {
  static constexpr std::array listed{detail::listed_type<Exception>(),
                                     detail::listed_type<Others>()...};
  return detail::run_step(comm, std::forward<Function>(function), listed, where);
}

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/mpi/collectively.ipp"
#endif
