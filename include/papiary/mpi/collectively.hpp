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
/// every rank throws `CollectiveError`. Every rank of `comm` must make this call.
///
/// If `function` skips, by throwing, a call that another rank waits for, the ranks cannot meet. The
/// rank that failed then prints its error after 5 s, and ends the job at the hang limit: 10
/// minutes, unless PAPIARY_HANG_LIMIT or `abort_job_on_hang` sets another. `DeferredFailure` avoids
/// the skip.
///
/// The first call on `comm` is collective on entry, where it makes a private communicator that is
/// freed with `comm`. After that, success costs one allreduce and no allocation.
///
/// Without calling `function`, this throws `MpiError` for `MPI_COMM_NULL`, for an intercommunicator
/// and when MPI is not running, and `CollectiveError` if MPI has no communicator left.
template <std::invocable Function>
std::invoke_result_t<Function> collectively(
    MPI_Comm comm, Function&& function,
    std::source_location where = std::source_location::current()) {
  return detail::run_step(comm, std::forward<Function>(function), {}, where);
}

/// The same, with a list of types that arrive as themselves, as in `collectively<MeshError>`. If
/// the exception of the lowest rank that failed is of a listed type, every rank throws the first
/// such type, with that code, that message and the values of its `exception_members`, and with the
/// `CollectiveError` as its nested cause.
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
