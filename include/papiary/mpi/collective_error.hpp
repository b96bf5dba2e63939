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
