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

// For `make_report`, which may be given rows that lack statistics. It also drops the useful times
// that only repeat a region's time.
inline void find_mpi_inside(ReportData& data) {
  data.mpi_inside.assign(data.regions.size(), std::nullopt);
  Statistics& useful = data.extras[extra_named("useful_time")];
  bool any = false;
  for (std::size_t row = data.regions.size(); row-- > 0;) {
    std::optional<double>& inside = data.mpi_inside[row];
    for (std::size_t child = row + 1; child < data.ends[row]; child = data.ends[child]) {
      const RegionResult& region = data.regions[child];
      const bool is_call = is_mpi_call(region.name) && region.statistics.size() > time_metric;
      const auto time = is_call ? total_of(data, child, time_metric) : data.mpi_inside[child];
      if (time) inside = inside.value_or(0) + *time;
    }
    // The row of `papiary run` is the run, whose figures leave out the calls of other threads.
    if (data.regions[row].name == whole_run_name) inside = mpi_time_of_run(data);
    if (!inside && !useful.empty()) useful[row].reset();
    any = any || inside;
  }
  if (!any) useful.clear();
}

// Both statistics must be of the same ranks.
inline std::optional<Efficiency> efficiency_from(const ReportData& data,
                                                 const std::optional<Statistic>& useful,
                                                 const std::optional<Statistic>& time) {
  if (!is_reduced(data) || !useful || !time || useful->contributors != time->contributors ||
      !(time->max > 0) || !(useful->sum >= useful->max) || lacks_mpi_time(data.problems)) {
    return std::nullopt;
  }
  const double balance = 1 / useful->imbalance();
  const double communication = std::min(useful->max / time->max, 1.0);
  return Efficiency{balance * communication, balance, communication, useful->max_at};
}

// Release 0.2 has no useful times. Its shares in MPI give them, if the ranks ran equally long.
inline std::optional<Statistic> useful_time_from_shares(const ReportData& data) {
  const std::optional<Statistic> share = stated(data, &ReportData::mpi_share);
  if (!share || !data.run_time || data.run_time->min < 0.98 * data.run_time->max)
    return std::nullopt;
  const double run = data.run_time->mean();
  return Statistic{run * (share->contributors - share->sum), run * (1 - share->max),
                   run * (1 - share->min), -1, share->contributors};
}

inline std::optional<Efficiency> efficiency_of(const ReportData& data) {
  const std::optional<Statistic> useful = stated(data, &ReportData::useful_time);
  return efficiency_from(data, useful ? useful : useful_time_from_shares(data), data.run_time);
}

inline std::optional<Efficiency> efficiency_of(const ReportData& data, std::size_t row) {
  if (!data.mpi_inside[row]) return std::nullopt;
  return efficiency_from(data, useful_time_of(data, row),
                         data.regions[row].statistics[time_metric]);
}

}  // namespace papiary::detail
