#pragma once

// Works out, once for each tree, what depends on more than one row.

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <vector>

#include "papiary/profile/detail/report/values.hpp"

namespace papiary::detail {

inline void index_rows(RegionTree& tree) {
  tree.index = {};
  tree.index.reserve(tree.rows.size());
  tree.ends.assign(tree.rows.size(), tree.rows.size());
  std::vector<std::size_t> ancestors{RegionIndex::top};
  for (std::size_t row = 0; row < tree.rows.size(); ++row) {
    for (; ancestors.size() - 1 > tree.rows[row].depth; ancestors.pop_back())
      tree.ends[ancestors.back() - 1] = row;
    ancestors.push_back(tree.index.add(ancestors.back(), tree.rows[row].name));
  }
}

// Fills `mpi_inside`, and drops the useful times that only repeat a region's time. The root gets
// the run's time in MPI, which leaves out the calls of all threads but the profiler's own.
inline void find_mpi_inside(RegionTree& tree, std::optional<double> mpi_time_of_run) {
  tree.mpi_inside.assign(tree.rows.size(), std::nullopt);
  for (std::size_t row = tree.rows.size(); row-- > 0;) {
    std::optional<double>& inside = tree.mpi_inside[row];
    for (std::size_t child = row + 1; child < tree.ends[row]; child = tree.ends[child]) {
      const auto time =
          is_mpi_call(tree, child) ? total_of(tree, child, time_metric) : tree.mpi_inside[child];
      if (time) inside = inside.value_or(0) + *time;
    }
    if (inside && tree.rows[row].kind == RegionKind::root) inside = mpi_time_of_run;
    if (!inside) tree.rows[row].extras.erase(Extra::useful_time);
  }
}

// The thread that a region's time is of: its slowest, or for a team region the one that waits for
// the team. Empty for a phase of the whole process, beside which no other region can have run.
inline std::optional<int> thread_of(const RegionTree& tree, std::size_t row) {
  const std::optional<Statistic>& time = tree.rows[row].statistics[time_metric];
  const bool is_team = team_cpu_of(tree, row).has_value();
  if (!time ||
      (time->contributors == tree.participants && (is_team || time->min >= 0.9 * time->max)))
    return std::nullopt;
  return is_team ? 0 : time->max_at;
}

// Marks the siblings that may have run side by side: only the times of one thread are sure to have
// passed one after another. The rows from `first` to `end` are the siblings and all inside them.
inline void find_side_by_side(RegionTree& tree, std::size_t first, std::size_t end) {
  std::map<std::optional<int>, double> by_thread;
  double all = 0;
  double of_one = 0;
  for (std::size_t row = first; row < end; row = tree.ends[row]) {
    const double time = total_of(tree, row, time_metric).value_or(0);
    const std::optional<int> thread = thread_of(tree, row);
    all += time;
    by_thread[thread] += time;
    if (thread) of_one = std::max(of_one, by_thread[thread]);
  }
  constexpr double negligible = 0.01;
  if (first == end || !(all - by_thread[std::nullopt] - of_one > negligible * all)) return;
  for (std::size_t row = first; row < end; row = tree.ends[row]) {
    if (thread_of(tree, row) > 0) tree.rows[row].side_by_side = true;
  }
}

// A mean of the threads' or ranks' means would weigh their calls unequally.
inline void divide_bytes_by_calls(RegionTree& tree, std::size_t row) {
  tree.rows[row].extras.erase(Extra::bytes_per_call);
  const auto mean =
      per_call(total_of(tree, row, Extra::bytes_sent), total_of(tree, row, calls_metric));
  if (mean) tree.rows[row].extras[Extra::bytes_per_call] = single(*mean, 0);
}

inline void link_rows(RegionTree& tree, std::optional<double> mpi_time_of_run) {
  index_rows(tree);
  find_mpi_inside(tree, mpi_time_of_run);
  if (!is_reduced(tree)) find_side_by_side(tree, 0, tree.rows.size());
  for (std::size_t row = 0; row < tree.rows.size(); ++row) {
    if (!is_reduced(tree)) find_side_by_side(tree, row + 1, tree.ends[row]);
    divide_bytes_by_calls(tree, row);
  }
}

}  // namespace papiary::detail
