#pragma once

/// @file
/// Ending the whole job on an error that nobody handles, or that leaves it hanging.

#include <chrono>
#include <exception>
#include <source_location>

#include "papiary/mpi/error.hpp"

namespace papiary {

/// Prints this rank, the error's message and those nested in it to standard error, and ends every
/// rank with the exit status 1. It works before `MPI_Init` and after `MPI_Finalize` too, where it
/// knows no rank and ends this process.
[[noreturn]] void abort_job(const std::exception_ptr& error = std::current_exception()) noexcept;

/// Makes an uncaught exception, on any thread, call `abort_job`. Returns the handler that
/// `std::terminate` had before.
std::terminate_handler abort_job_on_terminate() noexcept;

/// Sets how long a rank waits for the others once it has failed in `collectively`, in `reduce` or
/// in `DeferredFailure::attempt`. Then it prints its rank and its error to standard error, and
/// exits with the status 1, on which the launcher ends the job. A rank that has not failed pays
/// nothing.
///
/// Choose a limit above the longest step. It throws `MpiError` unless the limit is positive.
void abort_job_on_hang(std::chrono::duration<double> limit,
                       std::source_location where = std::source_location::current());

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/mpi/abort_job.ipp"
#endif
