#pragma once

// The efficiencies of a run, of its regions and of its threads.

#include <algorithm>
#include <cstddef>
#include <optional>

#include "papiary/profile/detail/report/values.hpp"
#include "papiary/profile/efficiency.hpp"

namespace papiary::detail {

// The mean seconds that the profiler's own thread has spent in MPI; empty if no call was recorded.
inline std::optional<double> mpi_time_of_run(const ReportData& data) noexcept {
  const std::optional<Statistic> share = shown_run_statistic(data, &ReportData::mpi_share);
  if (!share || !data.run_time) return std::nullopt;
  return share->mean() * data.run_time->mean();
}

inline std::optional<Statistic> useful_time_of(const ReportData& data) noexcept {
  return data.start_up_time ? data.useful_after_start_up
                            : shown_run_statistic(data, &ReportData::useful_time);
}

inline std::optional<Statistic> time_after_start_up(const ReportData& data) noexcept {
  return data.time_after_start_up ? data.time_after_start_up : data.run_time;
}

// The seconds by which MPI-IO has made the run longer. A rank also waits in a collective write for
// one that is late, so this is only what the busiest rank and communication leave of the run.
inline double delay_of_mpi_io(const ReportData& data) noexcept {
  const std::optional<Statistic> useful = useful_time_of(data);
  if (!useful || !data.communication_time) return max_of(data.mpi_io_time);
  const double rest =
      max_of(time_after_start_up(data)) - useful->max - data.communication_time->min;
  return std::max(0.0, std::min(rest, max_of(data.mpi_io_time)));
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

// Files are no communication, so MPI-IO counts as a plain write does.
inline std::optional<Efficiency> efficiency_of(const ReportData& data) {
  std::optional<Statistic> useful = useful_time_of(data);
  if (const double files = delay_of_mpi_io(data); useful) {
    useful->sum += files * useful->contributors;
    useful->min += files;
    useful->max += files;
  }
  return efficiency_from(data.regions, useful, time_after_start_up(data));
}

// Whether computing can be told from MPI. A single rank without a call has spent no time in MPI.
inline bool knows_mpi_time(const ReportData& data) {
  return has_several_ranks(data.regions) ? efficiency_of(data).has_value()
                                         : !data.regions.lacks_mpi_time;
}

// A region around MPI_Init has none, since a part of it is start-up.
inline std::optional<Efficiency> efficiency_of(const ReportData& data, std::size_t row) {
  const RegionTree& tree = data.regions;
  if (!tree.mpi_inside[row]) return std::nullopt;
  if (is_whole_run(tree, row)) return efficiency_of(data);
  if (data.start_up_time && holds_mpi_start(tree, row)) return std::nullopt;
  return efficiency_from(tree, useful_time_of(tree, row), tree.rows[row].statistics[time_metric]);
}

// The part of their time in which the threads of OpenMP's teams have worked.
inline std::optional<double> thread_efficiency_of(const ReportData& data) noexcept {
  if (!data.team_time || !data.team_work_time || !(data.team_time->sum > 0)) return std::nullopt;
  return std::min(data.team_work_time->sum / data.team_time->sum, 1.0);
}

}  // namespace papiary::detail
