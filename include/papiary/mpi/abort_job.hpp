#pragma once

/// @file
/// Ending the whole job on an error that nobody handles.

#include <mpi.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <iostream>

#include "papiary/mpi/detail/runtime.hpp"

namespace papiary {
namespace detail {

// Found by catching, since dynamic_cast and std::rethrow_if_nested need RTTI.
inline std::exception_ptr nested_in(const std::exception_ptr& error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const std::nested_exception& nested) {
    return nested.nested_ptr();
  } catch (...) {
    return nullptr;
  }
}

// Allocates nothing, since the error may be that memory has run out.
inline void print_with_causes(int rank, const char* prefix, const std::exception_ptr& error) {
  const auto print = [&](const char* text) {
    if (rank < 0) {
      std::fprintf(stderr, "%s%s\n", prefix, text);
    } else {
      std::fprintf(stderr, "rank %d: %s%s\n", rank, prefix, text);
    }
  };
  if (!error) return print("the job was ended without an exception");
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& known) {
    print(known.what());
    if (const auto cause = nested_in(error)) print_with_causes(rank, "caused by: ", cause);
  } catch (...) {
    print("an exception that is not a std::exception");
  }
}

// MPICH's launcher drops what it has not read when the job is aborted. Waits a second at most.
inline void wait_until_read(int descriptor) noexcept {
  struct stat status{};
  if (fstat(descriptor, &status) != 0 || !S_ISFIFO(status.st_mode)) return;
  int unread = 0;
  for (int i = 0; i < 1000 && ioctl(descriptor, FIONREAD, &unread) == 0 && unread > 0; ++i) {
    usleep(1000);
  }
}

}  // namespace detail

/// Prints this rank, the error's message and those nested in it to standard error, and ends every
/// rank with the exit status 1. It works before `MPI_Init` and after `MPI_Finalize` too, where it
/// knows no rank and ends this process.
[[noreturn]] inline void abort_job(
    const std::exception_ptr& error = std::current_exception()) noexcept {
  int rank = -1;
  if (detail::mpi_running()) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::cout.flush();
  std::fflush(stdout);
  detail::print_with_causes(rank, "", error);
  std::fflush(stderr);
  detail::wait_until_read(STDOUT_FILENO);
  detail::wait_until_read(STDERR_FILENO);

  // The error's own code will not do as the status: only its low byte survives, and may be 0.
  if (rank >= 0) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  std::_Exit(EXIT_FAILURE);  // MPI_Abort sometimes returns in MPICH 5.
}

/// Makes an uncaught exception, on any thread, call `abort_job`. Returns the handler that
/// `std::terminate` had before.
inline std::terminate_handler abort_job_on_terminate() noexcept {
  return std::set_terminate([] { abort_job(); });
}

}  // namespace papiary
