#pragma once

// Where a run loses time. Each function finds one kind of loss, whose `part` of the run is 0 if
// there is none. What one loss can explain is not held against the program a second time.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "papiary/profile/detail/report/culprits.hpp"
#include "papiary/profile/detail/report/time_parts.hpp"
#include "papiary/profile/detail/report/trend.hpp"

namespace papiary::detail {

// A smaller part of the run is not worth a finding.
inline constexpr double least_loss = 0.05;

// Time that ranks spend on something else than their work.
struct Delay {
  double part = 0;
  int rank = 0;            // The one that holds the job up most.
  bool is_on_few = false;  // Whether most ranks have far less of it.
};

struct StartUpLoss {
  double part = 0;
  std::optional<int> late_rank{};
  Culprit work{};  // That of the late rank.
};

struct FileLoss : Delay {
  RegionTree::Row mpi_call{};
};

struct Imbalance {
  double part = 0;
  Statistic useful{};
  // If only a few ranks differ from the rest, by having less work: those, and their mean time.
  std::vector<int> light_ranks{};
  double of_light_ranks = 0;
  Culprit extra_work{};
  bool works_elsewhere = false;  // Then that is no extra work, but what the others do not do.
  RegionTree::Row wait{};        // The call in which the others wait.
};

struct CommunicationLoss {
  double part = 0;
  RegionTree::Row call{};
  RegionTree::Row lone_region{};  // One that a single rank enters while the others wait.
};

struct TeamLoss {
  double part = 0;
  double efficiency = 0;
  bool is_serial = false;  // Whether most of the loss lies outside parallel regions.
  Culprit work{};
};

// Of the kinds that one region has.
struct RegionLoss {
  double part = 0;
  RegionTree::Row row{};
};

class Losses {
 public:
  Losses(const ReportData& data, const Shares& shares) : data_{data}, shares_{shares} {}

  // On any machine, a short run may wait for a few turns of other processes.
  [[nodiscard]] Delay to_cpu_wait() const {
    constexpr double usual = 0.1;
    const Delay delay = cpu_wait_of_busy_ranks();
    return delay.part > 2 * least_loss || delay.part * run_ > usual ? delay : Delay{};
  }

  // MPI itself takes up to a second to start, whatever the program does.
  [[nodiscard]] StartUpLoss to_start_up() const {
    constexpr double usual = 1;
    constexpr double usual_lead = 0.25;
    const double seconds = max_of(data_.start_up_time);
    const Statistic before = data_.time_before_mpi.value_or(Statistic{});
    const double lead = before.max - before.min;
    if (!(lead > std::max(usual_lead, seconds / 3))) return {seconds > usual ? of_run(seconds) : 0};
    const double excess = before.max - before.mean();
    return {of_run(seconds), before.max_at, extra_work_of(data_, {before.max_at, excess, excess})};
  }

  [[nodiscard]] FileLoss to_files() const {
    FileLoss loss{largest_of(data_.file_time)};
    // Only as much is lost as the busiest rank would gain, before another is the busiest.
    if (useful_ && has_each_rank(data_)) {
      double without_files = 0;
      for_each_group(data_, [&](long long rank, double /*ranks*/) {
        without_files = std::max(without_files, work_at(rank));
      });
      loss.part = of_run(useful_->max - without_files);
    }
    const double through_mpi = of_run(delay_of_mpi_io(data_));
    const double all = std::min(loss.part + through_mpi, 1.0);
    if (data_.mpi_io_time && through_mpi > loss.part) {
      loss = {largest_of(data_.mpi_io_time)};
      loss.mpi_call = largest_row(tree_, [&](std::size_t row) {
                        return max_of(stored_extra(tree_.rows[row], Extra::mpi_io_time));
                      }).if_over(data_.mpi_io_time->max / 2);
    }
    loss.part = all;
    return loss;
  }

  [[nodiscard]] Imbalance to_imbalance() const {
    if (!efficiency_ || !useful_ || ranks_ < 2 || lost_ranks_early()) return {};
    Imbalance loss{0, *useful_};
    const Statistic& useful = loss.useful;
    const double excess = useful.max - useful.mean();
    const double most = most_certain_work();
    const double for_files =
        value_at(data_, &ReportData::file_time, useful.max_at) - mean_of(data_.file_time);
    const double certain = std::min(shortfall_from(most), excess - for_files);
    if (!(certain > least_loss * (run_ - (useful.max - most)))) return {};
    loss.part = of_run(excess);
    find_light_ranks(loss, most);
    loss.wait =
        largest_row(tree_, [&](std::size_t row) { return waiting_in(row); }).if_over(excess / 2);
    if (!loss.light_ranks.empty()) return loss;
    loss.extra_work = extra_work_of(data_, {useful.max_at, certain, excess});
    loss.works_elsewhere = !loss.extra_work.is_known() && !to_start_up().late_rank;
    if (loss.works_elsewhere)
      loss.extra_work = extra_work_of(data_, {useful.max_at, 2 * excess, run_});
    return loss;
  }

  // Without the efficiency, work cannot be told from waiting.
  [[nodiscard]] RegionLoss to_unequal_times() const {
    if (efficiency_ || !is_reduced(tree_)) return {};
    const Suspect most = deepest_row(tree_, [&](std::size_t row) {
      const std::optional<Statistic>& time = tree_.rows[row].statistics[time_metric];
      // What the regions leave of a rank's run is longest where they have least work.
      const bool is_rest = tree_.rows[row].kind == RegionKind::root && !is_whole_run(tree_, row);
      if (!time || is_rest || tree_.rows[row].kind == RegionKind::mpi_start) return 0.0;
      return (time->max * time->contributors - time->sum) / ranks_;
    });
    return {beyond_cpu_wait(of_run(most.amount)), most.row};
  }

  // What even the rank with least of it spends in MPI. A rank also waits there for each other rank
  // that waits for a CPU.
  [[nodiscard]] CommunicationLoss to_communication() const {
    if (!efficiency_ || !data_.mpi_share || lost_ranks_early()) return {};
    const double seconds =
        data_.communication_time ? data_.communication_time->min : data_.mpi_share->min * run_;
    const bool lacks_cpus = to_cpu_wait().part > least_loss;
    const double explained =
        lacks_cpus ? data_.cpu_wait_time.value_or(Statistic{}).sum : max_of(data_.cpu_wait_time);
    if (!(of_run(seconds - explained) > least_loss)) return {};
    const Suspect call = largest_row(tree_, [&](std::size_t row) {
      const std::optional<Statistic> time = time_of_communication(row);
      return time ? least_of(*time) : 0;
    });
    return {of_run(seconds), call.if_over(seconds / 2), lone_region(seconds)};
  }

  [[nodiscard]] TeamLoss to_idle_team() const {
    const std::optional<double> efficiency = thread_efficiency_of(data_);
    if (!efficiency || !data_.team_time) return {};
    const double idle = data_.team_time->sum * (1 - *efficiency);
    const double others = 1 - 1.0 / threads_per_rank(data_);
    const Suspect function = largest_function(data_, [](const RegionTree& tree, std::size_t row) {
      return tree.rows[row].statistics[thread_excess_metric].value_or(Statistic{}).sum;
    });
    const double serial = data_.team_serial_time.value_or(Statistic{}).sum;
    // A library's team that is hardly ever used takes nothing from ranks that fill their cores.
    const SharedCores shared = data_.placement.around(data_.team_time->max_at);
    if (serial > 0.9 * data_.team_time->sum && shared.ranks.size() >= shared.cpus.size()) return {};
    return {of_run(idle / ranks_),
            *efficiency,
            serial * others > idle / 2,
            {.function = function.if_over(idle / 3)}};
  }

  // This and the next go by the regions, where no team was sampled.
  [[nodiscard]] RegionLoss to_uneven_threads() const {
    // A thread that leaves one region early may work in another.
    if (data_.team_time || ran_side_by_side()) return {};
    const Suspect most = deepest_row(tree_, [&](std::size_t row) {
      const double imbalance = mean_of(statistic_of(tree_, row, Extra::thread_imbalance));
      return imbalance > 1 && !is_mpi_call(tree_, row) ? share_of(row) * (1 - 1 / imbalance) : 0;
    });
    const bool is_of_cpu_time = most.row && team_cpu_of(tree_, *most.row);
    return {is_of_cpu_time ? most.amount : beyond_cpu_wait(most.amount), most.row};
  }

  [[nodiscard]] RegionLoss to_serial_work() const {
    if (data_.team_time || ran_side_by_side() || tree_.caveats.contains(Caveat::unseen_workers))
      return {};
    std::vector<double> serial(tree_.rows.size());
    double threaded = 0;
    double alone = shares_.outside.value_or(0);
    for (std::size_t row = 0; row < serial.size();) {
      const bool team = is_threaded(row);
      if (team) threaded += shares_.of[row];
      if (team || is_mpi_call(tree_, row)) {
        row = tree_.ends[row];
      } else {
        alone += serial[row] = shares_.own[row];
        ++row;
      }
    }
    if (shares_.share(threaded) < 0.1) return {};  // The other threads are only helpers.
    return {beyond_cpu_wait(shares_.share(alone) * (1 - 1.0 / threads_per_rank(data_))),
            largest_row(tree_, [&](std::size_t row) { return serial[row]; }).if_over(alone / 2)};
  }

  // Waits grow with the work that they wait for, so regions without MPI calls come first.
  [[nodiscard]] RegionLoss to_growth() const {
    const auto growth = [&](std::size_t row) {
      const std::optional<Trend> trend = growth_of(data_, row);
      if (!trend) return 0.0;
      double all = 0;
      for (const Series::Bucket& bucket : tree_.rows[row].series.at(SeriesOver::visits).buckets)
        all += bucket.sum;
      return share_of(row) * trend->added / all;
    };
    Suspect most = deepest_row(
        tree_, [&](std::size_t row) { return tree_.mpi_inside[row] ? 0 : growth(row); });
    if (!(most.amount > least_loss)) most = deepest_row(tree_, growth);
    return {most.amount, most.row};
  }

  // These two are no losses as such, since a program may mean them.
  [[nodiscard]] Delay asleep() const { return largest_of(data_.sleep_time); }
  [[nodiscard]] Delay in_kernel() const { return largest_of(data_.kernel_time); }

  // Whether threads have spent a notable time in different regions at once.
  [[nodiscard]] bool ran_side_by_side() const {
    double excess = data_.run_time ? std::max(0.0, shares_.sum - data_.run_time->sum) : 0;
    for (std::size_t row = 0; row < tree_.rows.size(); row = tree_.ends[row])
      excess += shares_.of[row] - total_of(tree_, row, time_metric).value_or(shares_.of[row]);
    // A worker that had a region to itself. Those that share one mostly wait for each other.
    for (std::size_t row = 0; row < tree_.rows.size(); ++row) {
      if (tree_.rows[row].side_by_side && !has_several_threads(tree_, row))
        excess += shares_.of[row];
    }
    return shares_.share(excess) > 0.05;
  }

  [[nodiscard]] double of_run(double seconds) const noexcept {
    return run_ > 0 ? std::min(seconds / run_, 1.0) : 0;
  }

 private:
  [[nodiscard]] double share_of(std::size_t row) const { return shares_.share(shares_.of[row]); }

  // That part of the run, or 0 if waiting for a CPU may be all of it.
  [[nodiscard]] double beyond_cpu_wait(double part) const noexcept {
    return part > of_run(max_of(data_.cpu_wait_time)) ? part : 0;
  }

  [[nodiscard]] Delay largest_of(const std::optional<Statistic>& seconds) const noexcept {
    const Statistic time = seconds.value_or(Statistic{});
    return {of_run(time.max), time.max_at,
            ranks_ > 1 && time.sum - time.max < time.max * (ranks_ - 1) / 2};
  }

  // The others have then waited for a rank that was dead.
  [[nodiscard]] bool lost_ranks_early() const {
    return !fact_of(data_, fact::partial).empty() && data_.run_time &&
           data_.run_time->min < 0.8 * data_.run_time->max;
  }

  // A rank that has little work holds nobody up, so its time counts for as little.
  [[nodiscard]] Delay cpu_wait_of_busy_ranks() const {
    const double most_useful = max_of(useful_);
    Delay delay = largest_of(data_.cpu_wait_time);
    if (!has_each_rank(data_) || !(most_useful > 0)) return delay;
    delay.part = 0;
    for_each_group(data_, [&](long long rank, double /*ranks*/) {
      const double weight = std::min(1.0, 2 * useful_time_at(data_, rank) / most_useful);
      if (const double part = of_run(value_at(data_, &ReportData::cpu_wait_time, rank) * weight);
          part > delay.part)
        delay = {part, static_cast<int>(rank), delay.is_on_few};
    });
    return delay;
  }

  // The most that any rank has worked, even if all its waiting for a CPU was in its useful time.
  // Files are a loss of their own.
  [[nodiscard]] double most_certain_work() const {
    double most = max_of(useful_) - max_of(data_.file_time) - max_of(data_.cpu_wait_time);
    for_each_group(data_, [&](long long rank, double /*ranks*/) {
      most = std::max(most, work_at(rank) - value_at(data_, &ReportData::cpu_wait_time, rank));
    });
    return most;
  }

  [[nodiscard]] double work_at(long long rank) const {
    return useful_time_at(data_, rank) - value_at(data_, &ReportData::file_time, rank);
  }

  // The mean seconds by which the ranks' work falls short of that.
  [[nodiscard]] double shortfall_from(double most) const {
    double sum = 0;
    for_each_group(data_, [&](long long rank, double ranks) {
      sum += ranks * std::max(0.0, most - work_at(rank));
    });
    return std::max(sum / ranks_, most - mean_of(useful_));
  }

  void find_light_ranks(Imbalance& loss, double most) const {
    if (!has_each_rank(data_)) return;
    double sum = 0;
    for_each_group(data_, [&](long long rank, double /*ranks*/) {
      const double own = useful_time_at(data_, rank);
      if (!(own < (loss.useful.min + most) / 2)) return;
      loss.light_ranks.push_back(static_cast<int>(rank));
      sum += own;
    });
    const auto light = static_cast<double>(loss.light_ranks.size());
    if (light == 0 || 2 * light >= ranks_) return loss.light_ranks.clear();
    loss.of_light_ranks = sum / light;
  }

  [[nodiscard]] std::optional<Statistic> time_of_communication(std::size_t row) const {
    const RegionResult& region = tree_.rows[row];
    if (!is_mpi_call(tree_, row) || region.extras.contains(Extra::mpi_io_time)) return std::nullopt;
    return region.statistics[time_metric];
  }

  [[nodiscard]] double least_of(const Statistic& time) const noexcept {
    return time.contributors < ranks_ ? 0 : time.min;
  }

  // A call's mean seconds beyond those of the rank which spends least in it; 0 for another region.
  [[nodiscard]] double waiting_in(std::size_t row) const {
    const std::optional<Statistic>& time = tree_.rows[row].statistics[time_metric];
    return time && is_mpi_call(tree_, row) ? time->sum / ranks_ - least_of(*time) : 0;
  }

  // A region of one rank that takes most of those seconds, while the others spend as long in a
  // call.
  [[nodiscard]] RegionTree::Row lone_region(double seconds) const {
    const Suspect region = deepest_row(tree_, [&](std::size_t row) {
      const Statistic useful = useful_time_of(tree_, row).value_or(Statistic{});
      const bool is_busiest = efficiency_ && useful.max_at == efficiency_->busiest_rank;
      return useful.contributors == 1 && !is_busiest && useful.max < 1.25 * seconds ? useful.max
                                                                                    : 0;
    });
    const double of_others = region.amount * (ranks_ - 1) / ranks_;
    const Suspect call = largest_row(tree_, [&](std::size_t row) {
      return std::abs(waiting_in(row) - of_others) < of_others / 4 ? of_others : 0;
    });
    return call.row ? region.if_over(seconds / 2) : std::nullopt;
  }

  // Whether threads other than the profiler's own have entered the region.
  [[nodiscard]] bool is_threaded(std::size_t row) const {
    const std::optional<Statistic>& time = tree_.rows[row].statistics[time_metric];
    return has_several_threads(tree_, row) || (time && !is_reduced(tree_) && time->max_at != 0);
  }

  static double ranks_of(const ReportData& data) noexcept {
    if (data.run_time) return data.run_time->contributors;
    return is_reduced(data.regions) ? std::max(data.regions.participants, 1) : 1;
  }

  const ReportData& data_;
  const RegionTree& tree_ = data_.regions;
  const Shares& shares_;
  std::optional<Efficiency> efficiency_ = efficiency_of(data_);
  std::optional<Statistic> useful_ = useful_time_of(data_);
  double ranks_ = ranks_of(data_);
  double run_ = data_.run_time.value_or(single(shares_.whole / ranks_, 0)).max;
};

}  // namespace papiary::detail
