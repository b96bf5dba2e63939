#pragma once

/// @file
/// Ending the whole job on an error that nobody handles, or that leaves it hanging.

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <exception>
#include <source_location>

#include "papiary/mpi/detail/hang_watch.hpp"
#include "papiary/mpi/detail/last_words.hpp"
#include "papiary/mpi/detail/runtime.hpp"
#include "papiary/mpi/error.hpp"

namespace papiary {

/// Prints this rank, the error's message and those nested in it to standard error, and ends every
/// rank with the exit status 1. It works before `MPI_Init` and after `MPI_Finalize` too, where it
/// knows no rank and ends this process.
[[noreturn]] inline void abort_job(
    const std::exception_ptr& error = std::current_exception()) noexcept {
  const int rank = detail::world_rank();
  detail::print_last_words(rank, error, error ? nullptr : "the job was ended without an exception");

  // The error's own code will not do as the status: only its low byte survives, and may be 0.
  if (rank >= 0) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  std::_Exit(EXIT_FAILURE);  // MPI_Abort sometimes returns in MPICH 5.
}

/// Makes an uncaught exception, on any thread, call `abort_job`. Returns the handler that
/// `std::terminate` had before.
inline std::terminate_handler abort_job_on_terminate() noexcept {
  return std::set_terminate([] { abort_job(); });
}

/// Sets how long a rank waits for the others once it has failed in `collectively`, in `reduce` or
/// in `DeferredFailure::attempt`. Then it prints its rank and its error to standard error, and
/// exits with the status 1, on which the launcher ends the job. A rank that has not failed pays
/// nothing.
///
/// Choose a limit above the longest step. It throws `MpiError` unless the limit is positive.
inline void abort_job_on_hang(std::chrono::duration<double> limit,
                              std::source_location where = std::source_location::current()) {
  constexpr double decades = 1e9;  // Much more would overflow the clock.
  const bool positive = limit.count() > 0;
  if (!positive)
    detail::refuse(MPI_ERR_ARG, {"abort_job_on_hang: the limit is not positive"}, where);
  detail::hang_policy().limit_seconds = std::min(limit.count(), decades);
  detail::hang_policy().note_rank();
}

}  // namespace papiary
