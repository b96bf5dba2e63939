#pragma once

/// @file
/// From a return code to an exception.

#include <mpi.h>

#include <memory>
#include <source_location>
#include <span>
#include <string_view>
#include <vector>

#include "papiary/mpi/error.hpp"

namespace papiary {

namespace detail {
[[noreturn, gnu::cold]] void throw_mpi_error(int rc, std::string_view context,
                                             std::source_location where);
[[noreturn, gnu::cold]] void throw_status_error(int rc, std::span<const MPI_Status> statuses,
                                                std::source_location where);
}  // namespace detail

/// `MPI_ERR_IN_STATUS`, with what became of each request.
class [[gnu::visibility("default")]] MpiStatusError : public MpiError {
 public:
  /// `codes` has one code for each request. The message lists the first few that failed.
  MpiStatusError(const MpiErrorCode& error, std::vector<MpiErrorCode> codes,
                 std::source_location where = std::source_location::current());

  /// One code for each status: `MPI_SUCCESS`, an error, or `MPI_ERR_PENDING` for a request that is
  /// still active and must be waited for.
  [[nodiscard]] std::span<const MpiErrorCode> request_codes() const noexcept { return *codes_; }

 private:
  std::shared_ptr<const std::vector<MpiErrorCode>> codes_;  // Shared, so that a copy cannot throw.
};

/// Throws unless `rc` is `MPI_SUCCESS`: the type that the code's class was registered with, or else
/// `MpiError`. The function also works before `MPI_Init` and after `MPI_Finalize`.
///
/// The message has what `MpiErrorCode` knows of the number. Once a `CollectiveError` has shown that
/// another rank has a type for the class that this rank lacks, the message says so.
///
/// These faults of MPICH, MVAPICH and Intel MPI cannot be hidden:
/// - MPICH cannot say whether a number is a code. Checking a code that another library has removed
///   can crash inside `MPI_Error_string`. A junk number whose low bits spell a predefined class is
///   reported in that class, and MPICH may print "Invalid error code" for it.
/// - Under `MPI_THREAD_MULTIPLE`, MPICH 4.0 aborts if an error handler describes another library's
///   code.
/// - MPICH 5 drops its texts before it runs the callbacks of `MPI_Finalize`. In such a callback,
///   checking another library's code in a predefined class can crash.
/// - In MPICH 5, calls that fail on several threads at once can return the wrong class.
[[gnu::always_inline]] inline void check_mpi(
    int rc, std::source_location where = std::source_location::current()) {
  if (rc != MPI_SUCCESS) detail::throw_mpi_error(rc, {}, where);
}

/// The same, with a message that starts with `context`, such as the name of the call.
[[gnu::always_inline]] inline void check_mpi(
    int rc, std::string_view context,
    std::source_location where = std::source_location::current()) {
  if (rc != MPI_SUCCESS) detail::throw_mpi_error(rc, context, where);
}

/// The same for calls that complete several requests, such as `MPI_Waitall`. `MPI_ERR_IN_STATUS`
/// throws `MpiStatusError`.
///
/// Pass real statuses to MPI: with `MPI_STATUSES_IGNORE`, Open MPI 5 reports success for a request
/// that failed. Under `MPI_THREAD_MULTIPLE`, Open MPI 4.1's `MPI_Waitall` never returns if a
/// request has failed before the call.
[[gnu::always_inline]] inline void check_mpi(
    int rc, std::span<const MPI_Status> statuses,
    std::source_location where = std::source_location::current()) {
  if (rc != MPI_SUCCESS) detail::throw_status_error(rc, statuses, where);
}

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/mpi/check.ipp"
#endif
