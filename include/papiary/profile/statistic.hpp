#pragma once

/// @file
/// One quantity over threads or ranks.

#include "papiary/detail/prelude.hpp"

namespace papiary {

/// One quantity of one region, over the threads or ranks that measured it. A thread or rank
/// that did not measure it is no contributor, and never counts as zero.
struct Statistic {
  double sum = 0;        ///< Over the contributors.
  double min = 0;        ///< The least of the contributors' values.
  double max = 0;        ///< The largest of them.
  int max_at = 0;        ///< The lowest rank, or in a local report thread, that has `max`.
  int contributors = 0;  ///< How many there are; for an event of the node, reduced, how many nodes.

  /// The mean over the contributors.
  [[nodiscard]] double mean() const noexcept { return sum / contributors; }

  /// max / mean: 1 when all have the same.
  [[nodiscard]] double imbalance() const noexcept { return min == max ? 1 : max / mean(); }

  /// Equal when all members are.
  bool operator==(const Statistic&) const = default;
};

}  // namespace papiary
