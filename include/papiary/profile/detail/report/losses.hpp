#pragma once

// Where a run loses time. Each function finds the largest loss of one kind.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "papiary/profile/detail/report/efficiencies.hpp"
#include "papiary/profile/detail/report/shares.hpp"
#include "papiary/profile/detail/report/trend.hpp"

namespace papiary::detail {

// A smaller part of the run is not worth a sentence.
inline constexpr double least_loss = 0.05;

struct Loss {
  double part = 0;                   // Of the run, on all its ranks.
  std::optional<std::size_t> row{};  // The region that has most of it, if one has.
  double ratio = 0;                  // The largest over the mean, or the last over the first.
  int rank = 0;                      // The one that causes the loss; -1 if it is not known.
  int threads = 0;                   // How many there are, where only one works.
};

class Losses {
 public:
  Losses(const ReportData& data, const Shares& shares) : data_{data}, shares_{shares} {}

  [[nodiscard]] Loss to_busiest_rank() const {
    if (!efficiency_) return {};
    Loss loss{efficiency_->communication - efficiency_->parallel,
              {},
              1 / efficiency_->load_balance,
              efficiency_->busiest_rank};
    const Loss most = deepest([&](std::size_t row) {
      const std::optional<Statistic> useful = useful_time_of(tree_, row);
      if (!useful || (loss.rank >= 0 && useful->max_at != loss.rank)) return Loss{};
      return Loss{of_run(useful->max - useful->sum / ranks_), row, 0, useful->max_at};
    });
    if (most.part > loss.part / 2) loss = {loss.part, most.row, loss.ratio, most.rank};
    return loss;
  }

  // Without the efficiency, work cannot be told from waiting.
  [[nodiscard]] Loss to_slowest_rank() const {
    if (efficiency_ || !is_reduced(tree_)) return {};
    return deepest([&](std::size_t row) {
      const std::optional<Statistic>& time = tree_.rows[row].statistics[time_metric];
      // What the regions leave of a rank's run is longest where they have least work.
      const bool is_rest = tree_.rows[row].kind == RegionKind::root && !is_whole_run(tree_, row);
      if (!time || is_rest) return Loss{};
      return Loss{of_run((time->max * time->contributors - time->sum) / ranks_), row,
                  time->imbalance(), time->max_at};
    });
  }

  [[nodiscard]] Loss in_waiting() const {
    Loss loss = largest([&](std::size_t row) { return Loss{waiting_in(row), row}; });
    loss.part = std::min(loss.part, to_busiest_rank().part);
    return loss;
  }

  // What even the rank with least of it spends in MPI.
  [[nodiscard]] Loss in_communication() const {
    if (!efficiency_ || !data_.mpi_share) return {};
    const Loss most = largest([&](std::size_t row) {
      const std::optional<Statistic> time = time_of_call(row);
      return time ? Loss{of_run(least_of(*time)), row} : Loss{};
    });
    const double part = data_.mpi_share->min;
    return {part, most.part > part / 2 ? most.row : std::nullopt};
  }

  // One rank alone enters a region. The others wait for that rank if it is the busiest, or if
  // they spend about that long in some call.
  [[nodiscard]] Loss to_lone_rank() const {
    const Loss busiest = to_busiest_rank();
    return largest([&](std::size_t row) {
      const std::optional<Statistic> useful = useful_time_of(tree_, row);
      if (!efficiency_ || !useful || useful->contributors > 1) return Loss{};
      const double own = of_run(useful->max - useful->max / ranks_);
      double waiting = useful->max_at == busiest.rank ? busiest.part : 0;
      for (std::size_t call = 0; own > least_loss && call < tree_.rows.size(); ++call) {
        const double part = waiting_in(call);
        if (std::abs(part - own) < own / 4 &&
            time_of_call(call).value_or(*useful).max_at != useful->max_at)
          waiting = std::max(waiting, part);
      }
      return Loss{std::min(own, waiting), row, 0, useful->max_at};
    });
  }

  [[nodiscard]] Loss to_uneven_threads() const {
    if (ran_side_by_side())
      return {};  // A thread that leaves one region early may work in another.
    return deepest([&](std::size_t row) {
      const auto imbalance = statistic_of(tree_, row, Extra::thread_imbalance);
      if (!imbalance || !(imbalance->mean() > 1) || is_mpi_call(tree_, row)) return Loss{};
      return Loss{share_of(row) * (1 - 1 / imbalance->mean()), row, imbalance->mean()};
    });
  }

  [[nodiscard]] Loss to_serial_work() const {
    const int threads = std::atoi(std::string{fact_of(data_, "threads")}.c_str());
    if (threads < 2 || ran_side_by_side() || tree_.caveats.contains(Caveat::unseen_workers))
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
    const Loss most = largest([&](std::size_t row) { return Loss{serial[row], row}; });
    return {.part = shares_.share(alone) * (threads - 1) / threads,
            .row = most.part > alone / 2 ? most.row : std::nullopt,
            .threads = threads};
  }

  // Waits grow with the work that they wait for, so regions without MPI calls come first.
  [[nodiscard]] Loss to_growth() const {
    const auto growth = [&](std::size_t row) {
      const std::optional<Trend> trend = trend_of(tree_, row);
      const Series* const series = series_of(tree_.rows[row], SeriesOver::visits);
      if (!trend || !trend->grows() || is_mpi_call(tree_, row)) return Loss{};
      double all = 0;
      for (const Series::Bucket& bucket : series->buckets) all += bucket.sum;
      return Loss{share_of(row) * trend->added / all, row, trend->factor()};
    };
    const Loss of_work =
        deepest([&](std::size_t row) { return tree_.mpi_inside[row] ? Loss{} : growth(row); });
    return of_work.part > least_loss ? of_work : deepest(growth);
  }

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

 private:
  [[nodiscard]] double of_run(double seconds) const noexcept {
    return run_ > 0 ? seconds / run_ : 0;
  }
  [[nodiscard]] double share_of(std::size_t row) const { return shares_.share(shares_.of[row]); }

  [[nodiscard]] std::optional<Statistic> time_of_call(std::size_t row) const {
    return is_mpi_call(tree_, row) ? tree_.rows[row].statistics[time_metric] : std::nullopt;
  }

  [[nodiscard]] double least_of(const Statistic& time) const noexcept {
    return time.contributors < ranks_ ? 0 : time.min;
  }

  // A call's time beyond that of the rank which spends least in it; 0 for another region.
  [[nodiscard]] double waiting_in(std::size_t row) const {
    const std::optional<Statistic> time = time_of_call(row);
    return time ? of_run(time->sum / ranks_ - least_of(*time)) : 0;
  }

  // Whether threads other than the profiler's own have entered the region.
  [[nodiscard]] bool is_threaded(std::size_t row) const {
    const std::optional<Statistic>& time = tree_.rows[row].statistics[time_metric];
    return has_several_threads(tree_, row) || (time && !is_reduced(tree_) && time->max_at != 0);
  }

  template <class LossIn>
  [[nodiscard]] Loss largest(LossIn loss_in) const {
    Loss most;
    for (std::size_t row = 0; row < tree_.rows.size(); ++row) {
      if (const Loss loss = loss_in(row); loss.part > most.part) most = loss;
    }
    return most;
  }

  // A region has the losses of those inside it, so the cause is the innermost that has most of it.
  template <class LossIn>
  [[nodiscard]] Loss deepest(LossIn loss_in) const {
    Loss cause = largest(loss_in);
    const double enough = cause.part * 2 / 3;
    for (std::size_t row = cause.row.value_or(0); cause.row && row < tree_.ends[*cause.row];
         ++row) {
      if (const Loss loss = loss_in(row); loss.part > enough) cause = loss;
    }
    return cause;
  }

  static double ranks_of(const ReportData& data) noexcept {
    if (data.run_time) return data.run_time->contributors;
    return is_reduced(data.regions) ? std::max(data.regions.participants, 1) : 1;
  }

  const ReportData& data_;
  const RegionTree& tree_ = data_.regions;
  const Shares& shares_;
  std::optional<Efficiency> efficiency_ = efficiency_of(data_);
  double ranks_ = ranks_of(data_);
  double run_ = data_.run_time.value_or(single(shares_.whole / ranks_, 0)).max;
};

}  // namespace papiary::detail
