#pragma once

// The losses of threads that are idle.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "papiary/profile/detail/report/losses.hpp"

namespace papiary::detail {

struct TeamLoss {
  double part = 0;
  double efficiency = 0;
  bool is_serial = false;  // Whether most of the loss lies outside parallel regions.
  Culprit work{};
};

// Whether threads have spent a notable time in different regions at once.
inline bool ran_side_by_side(const JudgedRun& run) {
  double excess = run.data.run_time ? std::max(0.0, run.shares.sum - run.data.run_time->sum) : 0;
  for (std::size_t row = 0; row < run.tree.rows.size(); row = run.tree.ends[row])
    excess +=
        run.shares.of[row] - total_of(run.tree, row, time_metric).value_or(run.shares.of[row]);
  // Only a region that one worker had to itself counts. Workers that share a region mostly wait for
  // each other.
  for (std::size_t row = 0; row < run.tree.rows.size(); ++row) {
    if (run.tree.rows[row].side_by_side && !has_several_threads(run.tree, row))
      excess += run.shares.of[row];
  }
  return run.shares.share(excess) > 0.05;
}

// Whether threads other than the profiler's own have entered the region.
inline bool is_threaded(const JudgedRun& run, std::size_t row) {
  const std::optional<Statistic>& time = run.tree.rows[row].statistics[time_metric];
  return has_several_threads(run.tree, row) || (time && !is_reduced(run.tree) && time->max_at != 0);
}

inline TeamLoss loss_to_idle_team(const JudgedRun& run) {
  const std::optional<double> efficiency = thread_efficiency_of(run.data);
  if (!efficiency || !run.data.team_time) return {};
  const double idle = run.data.team_time->sum * (1 - *efficiency);
  const double others = 1 - 1.0 / threads_per_rank(run.data);
  const Suspect function = largest_function(run.data, [](const RegionTree& tree, std::size_t row) {
    return tree.rows[row].statistics[thread_excess_metric].value_or(Statistic{}).sum;
  });
  const double serial = run.data.team_serial_time.value_or(Statistic{}).sum;
  // A team that hardly ever works, such as a library's, is no loss if the ranks already fill their
  // cores.
  const SharedCores shared = run.data.placement.around(run.data.team_time->max_at);
  const bool cores_are_full = !shared.cpus.empty() && shared.ranks.size() >= shared.cpus.size();
  if (serial > 0.9 * run.data.team_time->sum && cores_are_full) return {};
  return {run.part(idle / run.ranks),
          *efficiency,
          serial * others > idle / 2,
          {.function = function.if_over(idle / 3)}};
}

// This and the next go by the regions, where no team was sampled.
inline RegionLoss loss_to_uneven_threads(const JudgedRun& run) {
  // A thread that leaves one region early may work in another.
  if (run.data.team_time || ran_side_by_side(run)) return {};
  const Suspect most = deepest_row(run.tree, [&](std::size_t row) {
    const double imbalance = mean_of(statistic_of(run.tree, row, Extra::thread_imbalance));
    return imbalance > 1 && !is_mpi_call(run.tree, row) ? run.share_of(row) * (1 - 1 / imbalance)
                                                        : 0;
  });
  const bool is_of_cpu_time = most.row && team_cpu_of(run.tree, *most.row);
  return {is_of_cpu_time ? most.amount : run.beyond_cpu_wait(most.amount), most.row};
}

inline RegionLoss loss_to_serial_work(const JudgedRun& run) {
  if (run.data.team_time || ran_side_by_side(run) ||
      run.tree.caveats.contains(Caveat::unseen_workers))
    return {};
  std::vector<double> serial(run.tree.rows.size());
  double threaded = 0;
  double alone = run.shares.outside.value_or(0);
  for (std::size_t row = 0; row < serial.size();) {
    const bool team = is_threaded(run, row);
    if (team) threaded += run.shares.of[row];
    if (team || is_mpi_call(run.tree, row)) {
      row = run.tree.ends[row];
    } else {
      alone += serial[row] = run.shares.own[row];
      ++row;
    }
  }
  if (run.shares.share(threaded) < 0.1) return {};  // The other threads are only helpers.
  return {run.beyond_cpu_wait(run.shares.share(alone) * (1 - 1.0 / threads_per_rank(run.data))),
          largest_row(run.tree, [&](std::size_t row) { return serial[row]; }).if_over(alone / 2)};
}

}  // namespace papiary::detail
