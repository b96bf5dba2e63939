#pragma once

/// @file
/// From a return code to an exception.

#include <mpi.h>

#include <cstddef>
#include <memory>
#include <source_location>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/detail/text.hpp"
#include "papiary/mpi/error.hpp"

namespace papiary {

/// `MPI_ERR_IN_STATUS`, with what became of each request.
class [[gnu::visibility("default")]] MpiStatusError : public MpiError {
 public:
  /// `codes` has one code for each request. The message lists the first few that failed.
  MpiStatusError(const MpiErrorCode& error, std::vector<MpiErrorCode> codes,
                 std::source_location where = std::source_location::current())
      : MpiError{summary(codes), error, where},
        codes_{std::make_shared<const std::vector<MpiErrorCode>>(std::move(codes))} {}

  /// One code for each status: `MPI_SUCCESS`, an error, or `MPI_ERR_PENDING` for a request that is
  /// still active and must be waited for.
  [[nodiscard]] std::span<const MpiErrorCode> request_codes() const noexcept { return *codes_; }

 private:
  [[gnu::cold]] static std::string summary(std::span<const MpiErrorCode> codes) {
    constexpr long long most_listed = 4;
    std::string listed;
    long long failed = 0;
    for (long long index = 0; const MpiErrorCode& code : codes) {
      const std::string request = detail::concat({"; request ", detail::decimal(index++)});
      if (code.value() == MPI_SUCCESS || code.error_class() == MPI_ERR_PENDING) continue;
      if (++failed > most_listed) continue;
      listed += detail::sentence(*detail::EntryAccess::entry(code), request);
    }
    return detail::concat({detail::decimal(failed), " of ", detail::decimal(std::ssize(codes)),
                           " requests failed [class MPI_ERR_IN_STATUS]", listed});
  }

  std::shared_ptr<const std::vector<MpiErrorCode>> codes_;  // Shared, so that a copy cannot throw.
};

namespace detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_mpi_error(int rc, std::string_view context,
                                                                   std::source_location where) {
  const MpiErrorCode code{rc};
  const ExceptionType type = error_table().exception_type(code.error_class().value());
  if (type.raise != nullptr) type.raise(EntryAccess::entry(code), context, where);
  throw MpiError{code, context, where};
}

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_status_error(
    int rc, std::span<const MPI_Status> statuses, std::source_location where) {
  // MPI fills in the statuses' errors under this class alone.
  const MpiErrorCode code{rc};
  if (code.error_class() != MPI_ERR_IN_STATUS) throw_mpi_error(rc, {}, where);

  std::vector<MpiErrorCode> codes;
  codes.reserve(statuses.size());
  for (const MPI_Status& status : statuses) codes.emplace_back(status.MPI_ERROR);
  throw MpiStatusError{code, std::move(codes), where};
}

}  // namespace detail

/// Throws unless `rc` is `MPI_SUCCESS`: the type that its class was registered with, or else
/// `MpiError`. It may be called before `MPI_Init` and after `MPI_Finalize`.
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

/// The same for `MPI_Waitall` and its kin. `MPI_ERR_IN_STATUS` throws `MpiStatusError`.
[[gnu::always_inline]] inline void check_mpi(
    int rc, std::span<const MPI_Status> statuses,
    std::source_location where = std::source_location::current()) {
  if (rc != MPI_SUCCESS) detail::throw_status_error(rc, statuses, where);
}

}  // namespace papiary
