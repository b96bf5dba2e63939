#pragma once

/// @file
/// How well a job uses its ranks.

#include "papiary/detail/prelude.hpp"

namespace papiary {

/// The POP centre's figures, each from 0 to 1. A rank's useful time is its time outside MPI,
/// from the return of `MPI_Init` on.
struct Efficiency {
  double parallel = 0;       ///< The product of the next two.
  double load_balance = 0;   ///< The mean useful time, divided by the largest.
  double communication = 0;  ///< The largest useful time, divided by the slowest rank's time.
  int busiest_rank = 0;      ///< Who has the most useful time; -1 if the report does not say.

  /// Equal when all members are.
  bool operator==(const Efficiency&) const = default;
};

}  // namespace papiary
