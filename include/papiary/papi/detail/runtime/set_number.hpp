#pragma once

// PAPI's number for a set, which stops being valid when PAPI is shut down.
//
// A PAPI that is started again gives the same numbers to other sets. So papiary gives each life of
// PAPI a mark, in a spare word of PAPI's own memory that a shutdown wipes.

#include <papi.h>

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

// Marks are multiples of this, which is more than the sets that a process can have.
inline constexpr int life_step = 1 << 16;

class SetNumber {
 public:
  SetNumber() = default;
  SetNumber(int id, const int& mark) noexcept : marked_id_{id + mark}, mark_{&mark} {}

  // In any other life the result is negative or far too large, and PAPI refuses it.
  [[nodiscard]] int get() const noexcept { return marked_id_ - *mark_; }

  [[nodiscard]] bool is_valid() const noexcept { return get() >= 0 && get() < life_step; }

  // As `get`, for a caller that is in no hurry.
  [[nodiscard]] int for_papi() const noexcept { return is_valid() ? get() : PAPI_NULL; }

 private:
  static constexpr int no_mark = 0;

  int marked_id_ = PAPI_NULL;
  const int* mark_ = &no_mark;
};

}  // namespace papiary::detail
