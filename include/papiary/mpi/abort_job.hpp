#pragma once

/// @file
/// Ending the whole job on an error that nobody handles, or that leaves the job hanging.

#include <chrono>
#include <exception>
#include <source_location>

#include "papiary/mpi/error.hpp"

namespace papiary {

/// Prints this rank's number, the error's message and the messages of its causes to standard error,
/// and ends every rank with the exit status 1. Before `MPI_Init` and after `MPI_Finalize`, the
/// function prints no rank and ends only this process.
[[noreturn]] void abort_job(const std::exception_ptr& error = std::current_exception()) noexcept;

/// Makes an uncaught exception, on any thread, call `abort_job`. Returns the handler that
/// `std::terminate` had before.
std::terminate_handler abort_job_on_terminate() noexcept;

/// Sets the hang limit: how long a rank that has failed in `collectively`, `reduce` or
/// `DeferredFailure::attempt` waits for the other ranks. At the limit, the rank prints its number
/// and its error to standard error and exits with the status 1, on which the launcher ends the job.
/// A rank that has not failed pays nothing.
///
/// Without this call the limit is 10 minutes, and counts only while the rank waits in papiary. With
/// it, the time after a failed `attempt` counts too. PAPIARY_HANG_LIMIT wins over `limit`. If it is
/// off, a rank still prints its error after 5 s. If it is invalid, rank 0 says so in the first
/// step, and it is ignored.
///
/// A thread keeps the time. A rank that cannot start the thread prints its error at once, says so,
/// and waits without a limit. Choose a limit above the longest step. Throws `MpiError` unless the
/// limit is positive. Call it on every rank, after `MPI_Init`.
void abort_job_on_hang(std::chrono::duration<double> limit,
                       std::source_location where = std::source_location::current());

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/mpi/abort_job.ipp"
#endif
