#pragma once

/// @file
/// The exception that every rank gets when any rank has failed.

#include <source_location>
#include <string_view>

#include "papiary/mpi/error.hpp"

namespace papiary {

/// What `collectively` throws on every rank. The code and message come from the lowest rank that
/// failed, and `what()` ends with the place of that failure, if the place is known. On each rank
/// that failed, `std::rethrow_if_nested` throws that rank's own exception.
///
/// The message has the origin's nested causes, and is cut after 131,072 bytes. `where()` is the
/// call that delivered the error on this rank. The origin chooses the code as
/// `MpiErrorRegistry::to_code` does, but of the translations it uses only those with a function, of
/// any registry. The code travels by name:
/// - One that was registered through papiary arrives under this rank's number. A rank that lacks it
///   registers it, or failing that keeps its name and text under the number of its class or
///   `MPI_ERR_OTHER`.
/// - Any other arrives as its class, if that is predefined or registered through papiary, or else
///   as `MPI_ERR_OTHER`. Its text is in the message.
///
/// A rank that has no memory for the error still takes part. Whatever the others throw, it throws
/// `std::bad_alloc` or a `CollectiveError` of the class `MPI_ERR_NO_MEM`.
class [[gnu::visibility("default")]] CollectiveError : public MpiError {
 public:
  /// `cause` is the message of the exception on the rank `origin`.
  CollectiveError(const MpiErrorCode& error, int origin, int failed, std::string_view cause,
                  std::source_location where = std::source_location::current());

  /// The lowest rank that failed, in the communicator given to `collectively`.
  [[nodiscard]] int origin_rank() const noexcept { return origin_rank_; }

  /// How many ranks failed.
  [[nodiscard]] int failed_count() const noexcept { return failed_count_; }

 private:
  int origin_rank_;
  int failed_count_;
};

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/mpi/collective_error.ipp"
#endif
