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
  double factor = 0;                 // These two mean something else for each kind.
  int who = 0;
};

class Losses {
 public:
  Losses(const ReportData& data, const Shares& shares) : data_{data}, shares_{shares} {}

  // `who` is the busiest rank, or -1; `factor` its useful time over the mean.
  [[nodiscard]] Loss to_busiest_rank() const {
    if (!efficiency_) return {};
    Loss loss{efficiency_->communication - efficiency_->parallel,
              {},
              1 / efficiency_->load_balance,
              efficiency_->busiest_rank};
    const Loss most = deepest([&](std::size_t row) {
      const std::optional<Statistic> useful = useful_time_of(data_, row);
      if (!useful || (loss.who >= 0 && useful->max_at != loss.who)) return Loss{};
      return Loss{of_run(useful->max - useful->sum / ranks_), row, 0, useful->max_at};
    });
    if (most.part > loss.part / 2) loss = {loss.part, most.row, loss.factor, most.who};
    return loss;
  }

  // Without the efficiency, work cannot be told from waiting. `who` is the slowest rank.
  [[nodiscard]] Loss to_slowest_rank() const {
    if (efficiency_ || !is_reduced(data_)) return {};
    return deepest([&](std::size_t row) {
      const std::optional<Statistic>& time = data_.regions[row].statistics[time_metric];
      if (!time || data_.regions[row].name == outside_name) return Loss{};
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

  // `who` is the one rank that enters the region. The others wait for that rank if it is the
  // busiest, or if they spend about that long in some call.
  [[nodiscard]] Loss to_lone_rank() const {
    const Loss busiest = to_busiest_rank();
    return largest([&](std::size_t row) {
      const std::optional<Statistic> useful = useful_time_of(data_, row);
      if (!efficiency_ || !useful || useful->contributors > 1) return Loss{};
      const double own = of_run(useful->max - useful->max / ranks_);
      double waiting = useful->max_at == busiest.who ? busiest.part : 0;
      for (std::size_t call = 0; own > least_loss && call < data_.regions.size(); ++call) {
        const double part = waiting_in(call);
        if (std::abs(part - own) < own / 4 &&
            time_of_call(call).value_or(*useful).max_at != useful->max_at)
          waiting = std::max(waiting, part);
      }
      return Loss{std::min(own, waiting), row, 0, useful->max_at};
    });
  }

  // `factor` is max / mean of the threads' times.
  [[nodiscard]] Loss to_uneven_threads() const {
    if (ran_side_by_side())
      return {};  // A thread that leaves one region early may work in another.
    return deepest([&](std::size_t row) {
      const auto imbalance = extra(row, extra_named("thread_imbalance"));
      if (!imbalance || !(imbalance->mean() > 1) || is_mpi_call(data_.regions[row].name))
        return Loss{};
      return Loss{share_of(row) * (1 - 1 / imbalance->mean()), row, imbalance->mean()};
    });
  }

  // `who` is the number of threads, and `factor` the part of the run in which only one works.
  [[nodiscard]] Loss to_serial_work() const {
    const int threads = std::atoi(std::string{fact_of(data_, "threads")}.c_str());
    if (threads < 2 || ran_side_by_side() || may_have_unseen_workers()) return {};
    std::vector<double> serial(data_.regions.size());
    double threaded = 0;
    double alone = shares_.outside.value_or(0);
    for (std::size_t row = 0; row < serial.size();) {
      const bool team = is_threaded(row);
      if (team) threaded += shares_.of[row];
      if (team || is_mpi_call(data_.regions[row].name)) {
        row = data_.ends[row];
      } else {
        alone += serial[row] = shares_.own[row];
        ++row;
      }
    }
    if (shares_.share(threaded) < 0.1) return {};  // The other threads are only helpers.
    const Loss most = largest([&](std::size_t row) { return Loss{serial[row], row}; });
    return {shares_.share(alone) * (threads - 1) / threads,
            most.part > alone / 2 ? most.row : std::nullopt, shares_.share(alone), threads};
  }

  // `factor` is the time of the last visits over that of the first. Waits grow with the work that
  // they wait for, so regions without MPI calls come first.
  [[nodiscard]] Loss to_growth() const {
    const auto growth = [&](std::size_t row) {
      const std::optional<Trend> trend = trend_of(data_, row);
      const Series* const series = series_of(data_, by_visit, row);
      if (!trend || !trend->grows() || is_mpi_call(data_.regions[row].name)) return Loss{};
      double all = 0;
      for (const Series::Bucket& bucket : series->buckets) all += bucket.sum;
      return Loss{share_of(row) * trend->added / all, row, trend->factor()};
    };
    const Loss of_work =
        deepest([&](std::size_t row) { return data_.mpi_inside[row] ? Loss{} : growth(row); });
    return of_work.part > least_loss ? of_work : deepest(growth);
  }

  // Whether threads have spent a notable time in different regions at once.
  [[nodiscard]] bool ran_side_by_side() const {
    double excess = data_.run_time ? std::max(0.0, shares_.sum - data_.run_time->sum) : 0;
    for (std::size_t row = 0; row < data_.regions.size(); row = data_.ends[row])
      excess += shares_.of[row] - total_of(data_, row, time_metric).value_or(shares_.of[row]);
    return shares_.share(excess) > 0.05;
  }

 private:
  [[nodiscard]] double of_run(double seconds) const noexcept {
    return run_ > 0 ? seconds / run_ : 0;
  }
  [[nodiscard]] double share_of(std::size_t row) const { return shares_.share(shares_.of[row]); }

  [[nodiscard]] std::optional<Statistic> extra(std::size_t row, std::size_t which) const {
    return statistic_of(data_, row, column_of_extra(data_, which));
  }

  [[nodiscard]] std::optional<Statistic> time_of_call(std::size_t row) const {
    const RegionResult& region = data_.regions[row];
    return is_mpi_call(region.name) ? region.statistics[time_metric] : std::nullopt;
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
    const std::optional<Statistic>& time = data_.regions[row].statistics[time_metric];
    return has_several_threads(data_, row) || (time && !is_reduced(data_) && time->max_at != 0);
  }

  // `papiary run` does not look for threads that work outside regions.
  [[nodiscard]] bool may_have_unseen_workers() const {
    const auto of_threads = [](const Problem& problem) {
      return problem.message.starts_with(unseen_threads_worked);
    };
    const auto of_workers = [](const std::string& note) {
      return note.starts_with(workers_worked_between);
    };
    return std::ranges::any_of(data_.problems, of_threads) ||
           std::ranges::any_of(data_.notes, of_workers) ||
           std::ranges::count(data_.regions, whole_run_name, &RegionResult::name) > 0;
  }

  template <class LossIn>
  [[nodiscard]] Loss largest(LossIn loss_in) const {
    Loss most;
    for (std::size_t row = 0; row < data_.regions.size(); ++row) {
      if (const Loss loss = loss_in(row); loss.part > most.part) most = loss;
    }
    return most;
  }

  // A region has the losses of those inside it, so the cause is the innermost that has most of it.
  template <class LossIn>
  [[nodiscard]] Loss deepest(LossIn loss_in) const {
    Loss cause = largest(loss_in);
    const double enough = cause.part * 2 / 3;
    for (std::size_t row = cause.row.value_or(0); cause.row && row < data_.ends[*cause.row];
         ++row) {
      if (const Loss loss = loss_in(row); loss.part > enough) cause = loss;
    }
    return cause;
  }

  static double ranks_of(const ReportData& data) noexcept {
    if (data.run_time) return data.run_time->contributors;
    return is_reduced(data) ? std::max(data.participants, 1) : 1;
  }

  const ReportData& data_;
  const Shares& shares_;
  std::optional<Efficiency> efficiency_ = efficiency_of(data_);
  double ranks_ = ranks_of(data_);
  double run_ = data_.run_time.value_or(single(shares_.whole / ranks_, 0)).max;
};

}  // namespace papiary::detail
