#pragma once

// The losses of ranks that wait for each other.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "papiary/profile/detail/report/process_losses.hpp"

namespace papiary::detail {

struct Imbalance {
  double part = 0;
  Statistic useful{};
  // If only a few ranks differ from the rest, by having less work: those, and their mean time.
  std::vector<int> light_ranks{};
  double of_light_ranks = 0;
  Culprit extra_work{};
  // Whether the ranks do different things. `extra_work` is then where the busiest mostly is.
  bool ranks_do_different_work = false;
  RegionTree::Row wait{};  // The call in which the others wait.
};

struct CommunicationLoss {
  double part = 0;
  RegionTree::Row call{};
  RegionTree::Row lone_region{};  // One that a single rank enters while the others wait.
};

// Whether some rank of a partial report ended long before another. The others have then waited for
// a dead rank, and that is no loss of the program's.
inline bool lost_ranks_early(const JudgedRun& run) {
  return !fact_of(run.data, fact::partial).empty() && run.data.run_time &&
         run.data.run_time->min < 0.8 * run.data.run_time->max;
}

// A lower bound on the work of the busiest rank: it assumes that all waiting for a CPU was in
// useful time. Files are left out, since they are a loss of their own.
inline double lower_bound_of_most_work(const JudgedRun& run) {
  double most = max_of(run.useful) - max_of(run.data.file_time) - max_of(run.data.cpu_wait_time);
  for_each_group(run.data, [&](long long rank, double /*ranks*/) {
    most =
        std::max(most, work_at(run, rank) - value_at(run.data, &ReportData::cpu_wait_time, rank));
  });
  return most;
}

// The mean seconds by which the ranks' work falls short of `most`.
inline double shortfall_from(const JudgedRun& run, double most) {
  double sum = 0;
  for_each_group(run.data, [&](long long rank, double ranks) {
    sum += ranks * std::max(0.0, most - work_at(run, rank));
  });
  return std::max(sum / run.ranks, most - mean_of(run.useful));
}

inline void find_light_ranks(const JudgedRun& run, Imbalance& loss, double most) {
  if (!has_each_rank(run.data)) return;
  double sum = 0;
  for_each_group(run.data, [&](long long rank, double /*ranks*/) {
    const double own = useful_time_at(run.data, rank);
    if (!(own < (loss.useful.min + most) / 2)) return;
    loss.light_ranks.push_back(static_cast<int>(rank));
    sum += own;
  });
  const auto light = static_cast<double>(loss.light_ranks.size());
  if (light == 0 || 2 * light >= run.ranks) return loss.light_ranks.clear();
  loss.of_light_ranks = sum / light;
}

inline std::optional<Statistic> time_of_communication(const JudgedRun& run, std::size_t row) {
  const RegionResult& region = run.tree.rows[row];
  if (!is_mpi_call(run.tree, row) || region.extras.contains(Extra::mpi_io_time))
    return std::nullopt;
  return region.statistics[time_metric];
}

// A call's mean seconds beyond those of the rank which spends least in it; 0 for another region.
inline double waiting_in(const JudgedRun& run, std::size_t row) {
  const std::optional<Statistic>& time = run.tree.rows[row].statistics[time_metric];
  return time && is_mpi_call(run.tree, row)
             ? time->sum / run.ranks - least_of_ranks(*time, run.ranks)
             : 0;
}

// A region that only one rank enters, and that takes most of the `seconds` of communication, while
// the other ranks wait as long in one call.
inline RegionTree::Row find_lone_region(const JudgedRun& run, double seconds) {
  const Suspect region = deepest_row(run.tree, [&](std::size_t row) {
    const Statistic useful = useful_time_of(run.tree, row).value_or(Statistic{});
    const bool is_busiest = run.efficiency && useful.max_at == run.efficiency->busiest_rank;
    return useful.contributors == 1 && !is_busiest && useful.max < 1.25 * seconds ? useful.max : 0;
  });
  const double of_others = region.amount * (run.ranks - 1) / run.ranks;
  const Suspect call = largest_row(run.tree, [&](std::size_t row) {
    return std::abs(waiting_in(run, row) - of_others) < of_others / 4 ? of_others : 0;
  });
  return call.row ? region.if_over(seconds / 2) : std::nullopt;
}

inline Imbalance loss_to_imbalance(const JudgedRun& run) {
  if (!run.efficiency || !run.useful || run.ranks < 2 || lost_ranks_early(run)) return {};
  Imbalance loss{0, *run.useful};
  const Statistic& useful = loss.useful;
  const double excess = useful.max - useful.mean();
  const double most = lower_bound_of_most_work(run);
  const double for_files =
      value_at(run.data, &ReportData::file_time, useful.max_at) - mean_of(run.data.file_time);
  const double certain = std::min(shortfall_from(run, most), excess - for_files);
  if (!(certain > least_loss * (run.seconds - (useful.max - most)))) return {};
  loss.part = run.part(excess);
  find_light_ranks(run, loss, most);
  loss.wait = largest_row(run.tree, [&](std::size_t row) {
                return waiting_in(run, row);
              }).if_over(excess / 2);
  if (!loss.light_ranks.empty()) return loss;
  loss.extra_work = extra_work_of(run.data, {useful.max_at, certain, excess});
  loss.ranks_do_different_work = !loss.extra_work.is_known() && !loss_to_start_up(run).late_rank;
  if (loss.ranks_do_different_work)
    loss.extra_work = extra_work_of(run.data, {useful.max_at, 2 * excess, run.seconds});
  return loss;
}

// Stands in for imbalance in a report without efficiencies, where work cannot be told from waiting.
inline RegionLoss loss_to_unequal_times(const JudgedRun& run) {
  if (run.efficiency || !is_reduced(run.tree)) return {};
  const Suspect most = deepest_row(run.tree, [&](std::size_t row) {
    const std::optional<Statistic>& time = run.tree.rows[row].statistics[time_metric];
    // What the regions leave of a rank's run is longest where they have least work.
    const bool is_rest =
        run.tree.rows[row].kind == RegionKind::root && !is_whole_run(run.tree, row);
    if (!time || is_rest || run.tree.rows[row].kind == RegionKind::mpi_start) return 0.0;
    return (time->max * time->contributors - time->sum) / run.ranks;
  });
  return {run.beyond_cpu_wait(run.part(most.amount)), most.row};
}

// The least time that any rank spends in MPI. A rank also waits there while other ranks wait for a
// CPU, so the time is a loss only if enough remains without those waits.
inline CommunicationLoss loss_to_communication(const JudgedRun& run) {
  if (!run.efficiency || !run.data.mpi_share || lost_ranks_early(run)) return {};
  const double seconds = run.data.communication_time ? run.data.communication_time->min
                                                     : run.data.mpi_share->min * run.seconds;
  const bool lacks_cpus = loss_to_cpu_wait(run).part > least_loss;
  const double explained = lacks_cpus ? run.data.cpu_wait_time.value_or(Statistic{}).sum
                                      : max_of(run.data.cpu_wait_time);
  if (!(run.part(seconds - explained) > least_loss)) return {};
  const Suspect call = largest_row(run.tree, [&](std::size_t row) {
    const std::optional<Statistic> time = time_of_communication(run, row);
    return time ? least_of_ranks(*time, run.ranks) : 0;
  });
  return {run.part(seconds), call.if_over(seconds / 2), find_lone_region(run, seconds)};
}

}  // namespace papiary::detail
