#pragma once

#include "papiary/mpi/check.hpp"

#include <string>
#include <utility>

#include "papiary/detail/text.hpp"
#include "papiary/mpi/detail/error_table.hpp"

namespace papiary {
namespace detail {

[[gnu::cold]] inline std::string status_summary(std::span<const MpiErrorCode> codes) {
  constexpr long long most_listed = 4;
  std::string listed;
  long long failed = 0;
  for (long long index = 0; const MpiErrorCode& code : codes) {
    const std::string request = concat({"; request ", decimal(index++)});
    if (code.value() == MPI_SUCCESS || code.error_class() == MPI_ERR_PENDING) continue;
    if (++failed > most_listed) continue;
    listed += sentence(*EntryAccess::entry(code), request);
  }
  return concat({decimal(failed), " of ", decimal(std::ssize(codes)),
                 " requests failed [class MPI_ERR_IN_STATUS]", listed});
}

[[gnu::noinline]] PAPIARY_DETAIL_INLINE void throw_mpi_error(int rc, std::string_view context,
                                                             std::source_location where) {
  const MpiErrorCode code{rc};
  const int error_class = code.error_class().value();
  const std::string difference = error_table().type_difference(error_class);
  const std::string remarked =
      difference.empty() ? "" : concat({context, context.empty() ? "" : "; ", difference});
  if (!difference.empty()) context = remarked;
  const ExceptionType type = error_table().exception_type(error_class);
  if (type.raise != nullptr) type.raise(code, context, where);
  throw MpiError{code, context, where};
}

[[gnu::noinline]] PAPIARY_DETAIL_INLINE void throw_status_error(
    int rc, std::span<const MPI_Status> statuses, std::source_location where) {
  // MPI sets the statuses' errors only when it returns MPI_ERR_IN_STATUS.
  const MpiErrorCode code{rc};
  if (code.error_class() != MPI_ERR_IN_STATUS) throw_mpi_error(rc, {}, where);

  std::vector<MpiErrorCode> codes;
  codes.reserve(statuses.size());
  for (const MPI_Status& status : statuses) codes.emplace_back(status.MPI_ERROR);
  throw MpiStatusError{code, std::move(codes), where};
}

}  // namespace detail

PAPIARY_DETAIL_INLINE MpiStatusError::MpiStatusError(const MpiErrorCode& error,
                                                     std::vector<MpiErrorCode> codes,
                                                     std::source_location where)
    : MpiError{detail::status_summary(codes), error, where},
      codes_{std::make_shared<const std::vector<MpiErrorCode>>(std::move(codes))} {}

}  // namespace papiary
