#pragma once

// What the functions `loss_to_...` share. Each of them looks for one kind of loss, and gives its
// `part` of the run, or 0 if there is none. Time that one loss can explain counts in no other.

#include <algorithm>
#include <cstddef>
#include <optional>

#include "papiary/profile/detail/report/culprits.hpp"
#include "papiary/profile/detail/report/time_parts.hpp"

namespace papiary::detail {

// A smaller part of the run is not worth a finding.
inline constexpr double least_loss = 0.05;

// Time that ranks spend on something other than their work.
struct Delay {
  double part = 0;
  int rank = 0;                  // The one that holds the job up most.
  bool is_on_few_ranks = false;  // Whether most ranks have far less of it.
};

// A loss that lies in one region.
struct RegionLoss {
  double part = 0;
  RegionTree::Row row{};
};

inline double ranks_in(const ReportData& data) noexcept {
  return data.run_time ? data.run_time->contributors : rank_count(data.regions);
}

// A report, with the figures that losses are measured against.
struct JudgedRun {
  const ReportData& data;
  const Shares& shares;
  const RegionTree& tree = data.regions;
  std::optional<Efficiency> efficiency = efficiency_of(data);
  std::optional<Statistic> useful = useful_time_of(data);
  double ranks = ranks_in(data);
  double seconds = data.run_time.value_or(single(shares.whole / ranks, 0)).max;

  [[nodiscard]] double part(double time) const noexcept {
    return seconds > 0 ? std::min(time / seconds, 1.0) : 0;
  }

  [[nodiscard]] double share_of(std::size_t row) const { return shares.share(shares.of[row]); }

  // Returns `loss`, a part of the run, or 0 if waiting for a CPU may explain all of it.
  [[nodiscard]] double beyond_cpu_wait(double loss) const noexcept {
    return loss > part(max_of(data.cpu_wait_time)) ? loss : 0;
  }

  [[nodiscard]] Delay largest_of(const std::optional<Statistic>& times) const noexcept {
    const Statistic time = times.value_or(Statistic{});
    return {part(time.max), time.max_at,
            ranks > 1 && time.sum - time.max < time.max * (ranks - 1) / 2};
  }
};

}  // namespace papiary::detail
