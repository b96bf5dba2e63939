#pragma once

// The efficiencies of a run and of its regions.

#include <algorithm>
#include <cstddef>
#include <optional>

#include "papiary/profile/detail/report/values.hpp"
#include "papiary/profile/efficiency.hpp"

namespace papiary::detail {

// The mean seconds that the profiler's own thread has spent in MPI; empty if no call was recorded.
inline std::optional<double> mpi_time_of_run(const ReportData& data) noexcept {
  const std::optional<Statistic> share = stated(data, &ReportData::mpi_share);
  if (!share || !data.run_time) return std::nullopt;
  return share->mean() * data.run_time->mean();
}

// Both statistics must be of the same ranks.
inline std::optional<Efficiency> efficiency_from(const RegionTree& tree,
                                                 const std::optional<Statistic>& useful,
                                                 const std::optional<Statistic>& time) {
  if (!is_reduced(tree) || !useful || !time || useful->contributors != time->contributors ||
      !(time->max > 0) || !(useful->sum >= useful->max) || tree.lacks_mpi_time) {
    return std::nullopt;
  }
  const double balance = 1 / useful->imbalance();
  const double communication = std::min(useful->max / time->max, 1.0);
  return Efficiency{balance * communication, balance, communication, useful->max_at};
}

inline std::optional<Efficiency> efficiency_of(const ReportData& data) {
  return efficiency_from(data.regions, stated(data, &ReportData::useful_time), data.run_time);
}

inline std::optional<Efficiency> efficiency_of(const RegionTree& tree, std::size_t row) {
  if (!tree.mpi_inside[row]) return std::nullopt;
  return efficiency_from(tree, useful_time_of(tree, row), tree.rows[row].statistics[time_metric]);
}

}  // namespace papiary::detail
