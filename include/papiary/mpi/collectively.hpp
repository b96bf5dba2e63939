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
/// freed with `comm`, and has none of its attributes. Meanwhile, errors on `comm` may return on
/// other threads too. After that, success costs one allreduce and no allocation.
///
/// Without calling `function`, this throws `MpiError` for `MPI_COMM_NULL`, for an intercommunicator
/// and when MPI is not running, and `CollectiveError` if MPI has no communicator left. If only some
/// ranks cannot make one, and MPI does not let the others out of that call, the job ends at the
/// hang limit.
///
/// MPICH 4.0 gives a process 2046 communicators, and Open MPI 4.1 gives it 65,532. Once a call has
/// failed for lack of one, Open MPI 4.1 writes to memory that it has freed, so do not go on for
/// long. That MPI also hangs if a pending `MPI_Comm_idup` of `comm` has made progress. A first call
/// therefore has no barrier on Open MPI, and can match a nonblocking collective call that a rank
/// has skipped in an `attempt` that is not yet checked.
///
/// Calls may nest, on one communicator or on several. A rank that only passes an inner call's error
/// on, with `throw;` or `std::throw_with_nested`, does not count as failed, unless the failure
/// began outside `comm`. A copy, as from `throw e;`, is a new failure, and so is a listed type that
/// is `final`. If a rank throws before an inner call on the same communicator, that call throws
/// `CollectiveError` on the other ranks.
template <std::invocable Function>
std::invoke_result_t<Function> collectively(
    MPI_Comm comm, Function&& function,
    std::source_location where = std::source_location::current()) {
  return detail::run_step(comm, std::forward<Function>(function), {}, where);
}

/// The same, with a list of types that arrive as themselves, as in `collectively<MeshError>`. If
/// the exception of the lowest rank that failed is of a listed type, every rank throws the first
/// such type, with that code, that message and the values of its `exception_members`, and with the
/// `CollectiveError` as its nested cause, unless the type is `final`.
///
/// Every rank must give the same list. The types need not be registered. The lowest rank decides
/// even if a higher one threw something graver. The higher rank finds its own exception nested in
/// its `CollectiveError`.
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
