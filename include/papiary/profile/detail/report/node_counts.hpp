#pragma once

// What the counts of a job leave out, where one rank of each node has counted the node's events.

#include <cstddef>
#include <optional>

#include "papiary/profile/detail/report/region_tree.hpp"

namespace papiary::detail {

// Whether ranks were in the region which had left the event to another rank.
inline bool was_left_to_others(const RegionTree& tree, std::size_t row, std::size_t metric) {
  const std::optional<Statistic>& count = tree.rows[row].statistics[metric];
  const std::optional<Statistic>& time = tree.rows[row].statistics[time_metric];
  return tree.metrics[metric].scope == EventScope::node && count && time &&
         count->contributors < time->contributors &&
         tree.caveats.contains(Caveat::one_reader_per_node);
}

// Whether some node may have been in the region without its counting rank. Every rank has the first
// row, the root, so its contributors are all the nodes.
inline bool may_lack_nodes(const RegionTree& tree, std::size_t row, std::size_t metric) {
  const int nodes = tree.rows[0].statistics[metric].value_or(Statistic{}).contributors;
  return was_left_to_others(tree, row, metric) &&
         tree.rows[row].statistics[metric].value_or(Statistic{}).contributors < nodes;
}

// Whether a count may cover clearly less than the slowest rank's time, by which a rate divides.
inline bool may_lack_time(const RegionTree& tree, std::size_t row, std::size_t metric) {
  const Statistic count = tree.rows[row].statistics[metric].value_or(Statistic{});
  const Statistic time = tree.rows[row].statistics[time_metric].value_or(Statistic{});
  const bool by_slowest = count.contributors == 1 && count.max_at == time.max_at;
  return was_left_to_others(tree, row, metric) && !by_slowest && time.max > 1.05 * time.min;
}

}  // namespace papiary::detail
