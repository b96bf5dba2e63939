#pragma once

// The losses that a process can have by itself.

#include <algorithm>
#include <cstddef>
#include <optional>

#include "papiary/profile/detail/report/losses.hpp"
#include "papiary/profile/detail/report/trend.hpp"

namespace papiary::detail {

struct StartUpLoss {
  double part = 0;
  std::optional<int> late_rank{};
  Culprit work{};  // That of the late rank.
};

struct FileLoss : Delay {
  RegionTree::Row mpi_call{};
};

// The longest wait of a rank for a CPU. A rank with under half of the largest useful time holds the
// others up less, so its wait is scaled down.
inline Delay cpu_wait_of_busy_ranks(const JudgedRun& run) {
  const double most_useful = max_of(run.useful);
  Delay delay = run.largest_of(run.data.cpu_wait_time);
  if (!has_each_rank(run.data) || !(most_useful > 0)) return delay;
  delay.part = 0;
  for_each_group(run.data, [&](long long rank, double /*ranks*/) {
    const double weight = std::min(1.0, 2 * useful_time_at(run.data, rank) / most_useful);
    if (const double part = run.part(value_at(run.data, &ReportData::cpu_wait_time, rank) * weight);
        part > delay.part)
      delay = {part, static_cast<int>(rank), delay.is_on_few_ranks};
  });
  return delay;
}

// On any machine, a short run may wait for a few turns of other processes.
inline Delay loss_to_cpu_wait(const JudgedRun& run) {
  constexpr double usual = 0.1;
  const Delay delay = cpu_wait_of_busy_ranks(run);
  return delay.part > 2 * least_loss || delay.part * run.seconds > usual ? delay : Delay{};
}

// MPI itself takes up to a second to start, whatever the program does. So a shorter start-up is a
// loss only if some rank calls MPI_Init much later than another.
inline StartUpLoss loss_to_start_up(const JudgedRun& run) {
  constexpr double usual = 1;
  constexpr double usual_lead = 0.25;
  const double seconds = max_of(run.data.start_up_time);
  const Statistic before = run.data.time_before_mpi.value_or(Statistic{});
  const double lead = before.max - before.min;
  if (!(lead > std::max(usual_lead, seconds / 3))) return {seconds > usual ? run.part(seconds) : 0};
  const double excess = before.max - before.mean();
  return {run.part(seconds), before.max_at,
          extra_work_of(run.data, {before.max_at, excess, excess})};
}

// The useful time without files.
inline double work_at(const JudgedRun& run, long long rank) {
  return useful_time_at(run.data, rank) - value_at(run.data, &ReportData::file_time, rank);
}

inline FileLoss loss_to_files(const JudgedRun& run) {
  FileLoss loss{run.largest_of(run.data.file_time)};
  // The loss is what the longest useful time would shrink by, since without files another rank may
  // be the busiest.
  if (run.useful && has_each_rank(run.data)) {
    double without_files = 0;
    for_each_group(run.data, [&](long long rank, double /*ranks*/) {
      without_files = std::max(without_files, work_at(run, rank));
    });
    loss.part = run.part(run.useful->max - without_files);
  }
  const double through_mpi = run.part(delay_of_mpi_io(run.data));
  const double all = std::min(loss.part + through_mpi, 1.0);
  if (run.data.mpi_io_time && through_mpi > loss.part) {
    loss = {run.largest_of(run.data.mpi_io_time)};
    loss.mpi_call = largest_row(run.tree, [&](std::size_t row) {
                      return max_of(stored_extra(run.tree.rows[row], Extra::mpi_io_time));
                    }).if_over(run.data.mpi_io_time->max / 2);
  }
  loss.part = all;
  return loss;
}

// Waits grow with the work that they wait for, so regions without MPI calls come first.
inline RegionLoss loss_to_growth(const JudgedRun& run) {
  const auto growth = [&](std::size_t row) {
    const std::optional<Trend> trend = growth_of(run.data, row);
    if (!trend) return 0.0;
    double all = 0;
    for (const Series::Bucket& bucket : run.tree.rows[row].series.at(SeriesOver::visits).buckets)
      all += bucket.sum;
    return run.share_of(row) * trend->added / all;
  };
  Suspect most = deepest_row(
      run.tree, [&](std::size_t row) { return run.tree.mpi_inside[row] ? 0 : growth(row); });
  if (!(most.amount > least_loss)) most = deepest_row(run.tree, growth);
  return {most.amount, most.row};
}

}  // namespace papiary::detail
