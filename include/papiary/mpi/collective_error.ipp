#pragma once

#include "papiary/mpi/collective_error.hpp"

#include <string>

#include "papiary/detail/text.hpp"

namespace papiary {
namespace detail {

inline std::string and_others(int count) {
  if (count < 1) return {};
  return concat({" and ", decimal(count), count == 1 ? " other" : " others"});
}

}  // namespace detail

PAPIARY_DETAIL_INLINE CollectiveError::CollectiveError(const MpiErrorCode& error, int origin,
                                                       int failed, std::string_view cause,
                                                       std::source_location where)
    : MpiError{detail::concat({"rank ", detail::decimal(origin), detail::and_others(failed - 1),
                               " failed: ", cause}),
               error, where},
      origin_rank_{origin},
      failed_count_{failed} {}

}  // namespace papiary
