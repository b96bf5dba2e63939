#pragma once

// The regions as the gate judges them. MPI's start-up differs by tens of percent between two runs
// of one program, so it must count neither in its own row nor in those around that.

#include <algorithm>
#include <cstddef>
#include <optional>

#include "papiary/profile/detail/report/values.hpp"

namespace papiary::detail {

// A report does not say how much start-up the rank with the largest value had. So the gate assumes
// the least for the earlier run and the most for the later, which never invents a regression.
using StartUpBound = double Statistic::*;

inline void take_out(std::optional<Statistic>& from, const std::optional<Statistic>& part,
                     StartUpBound of_rank) {
  if (!from || !part) return;
  from->sum = std::max(0.0, from->sum - part->sum);
  from->min = std::min(from->mean(), std::max(0.0, from->min - (*part).*of_rank));
  from->max = std::max(from->mean(), from->max - (*part).*of_rank);
}

// Subtracts the values of the row of MPI_Init from the regions around it, and from the row itself.
inline void take_row_out(RegionTree& tree, std::size_t row, StartUpBound of_rank) {
  const auto start = tree.rows[row].statistics;
  for (std::size_t id = row + 1; id != RegionIndex::top; id = tree.index.parent(id)) {
    RegionResult& around = tree.rows[id - 1];
    around.extras.erase(Extra::longest_visit);
    for (std::size_t i = time_metric; i < tree.metrics.size(); ++i) {
      const bool is_sum = !tree.metrics[i].instant && !tree.metrics[i].derived;
      if (is_sum || id == row + 1) take_out(around.statistics[i], start[i], of_rank);
    }
  }
}

inline RegionTree regions_without_start_up(const ReportData& data, StartUpBound of_rank) {
  RegionTree tree = data.regions;
  for (std::size_t row = 0; row < tree.rows.size(); ++row) {
    if (tree.rows[row].kind == RegionKind::mpi_start) take_row_out(tree, row, of_rank);
  }
  if (!data.start_up_time || tree.rows.empty() || !is_whole_run(tree, 0)) return tree;
  // The run's start-up is more than MPI_Init: it has the loading of the program too.
  std::optional<Statistic>& time = tree.rows[0].statistics[time_metric];
  if (data.time_after_start_up) {
    time = data.time_after_start_up;
  } else {
    time = data.regions.rows[0].statistics[time_metric];
    take_out(time, data.start_up_time, of_rank);
  }
  return tree;
}

}  // namespace papiary::detail
