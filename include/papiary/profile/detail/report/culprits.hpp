#pragma once

// Finds the region or function in which a loss lies. Each search may find nothing.

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/report/estimates.hpp"

namespace papiary::detail {

// A row, and how much of a loss it has.
struct Suspect {
  RegionTree::Row row{};
  double amount = 0;

  [[nodiscard]] RegionTree::Row if_over(double least) const noexcept {
    return amount > least ? row : std::nullopt;
  }
};

template <class AmountIn>
Suspect largest_row(const RegionTree& tree, AmountIn amount_in) {
  Suspect most;
  for (std::size_t row = 0; row < tree.rows.size(); ++row) {
    if (const double amount = amount_in(row); amount > most.amount) most = {row, amount};
  }
  return most;
}

// A region includes the losses of those inside it. So this starts at the row with the largest
// amount, and takes the innermost row that has over two thirds of that.
template <class AmountIn>
Suspect deepest_row(const RegionTree& tree, AmountIn amount_in) {
  Suspect cause = largest_row(tree, amount_in);
  const double enough = cause.amount * 2 / 3;
  for (std::size_t row = cause.row.value_or(0); cause.row && row < tree.ends[*cause.row]; ++row) {
    if (const double amount = amount_in(row); amount > enough) cause = {row, amount};
  }
  return cause;
}

struct Culprit {
  RegionTree::Row region{};
  RegionTree::Row function{};  // Among the sampled functions.

  [[nodiscard]] bool is_known() const noexcept { return region || function; }
};

// The function with the largest `amount_in(tree, row)`; none unless the samples are of time.
template <class AmountIn>
Suspect largest_function(const ReportData& data, AmountIn amount_in) {
  if (!data.samples || !are_of_time(*data.samples)) return {};
  const RegionTree& tree = data.samples->functions;
  return largest_row(tree, [&](std::size_t row) {
    return tree.rows[row].depth == 1 && sampled_at(tree, row).is_supported() ? amount_in(tree, row)
                                                                             : 0;
  });
}

// How many seconds more than the mean a rank has, at least and at most.
struct Excess {
  int rank = 0;  // -1 if it is not known.
  double least = 0;
  double most = 0;
};

// The region that has over half of a rank's excess, and the function that has over a third. One
// with far more than the excess is not its cause: other ranks then have as much elsewhere, or it
// lies in another phase of the run.
inline Culprit extra_work_of(const ReportData& data, const Excess& excess) {
  const RegionTree& regions = data.regions;
  const double ranks = data.run_time ? data.run_time->contributors : regions.participants;
  const auto beyond_mean = [&](const Statistic& time) {
    const double amount = time.max - time.sum / ranks;
    return (excess.rank < 0 || time.max_at == excess.rank) && amount < 1.5 * excess.most ? amount
                                                                                         : 0;
  };
  const Suspect region = deepest_row(regions, [&](std::size_t row) {
    const std::optional<Statistic> useful = useful_time_of(regions, row);
    return useful && regions.rows[row].kind == RegionKind::work ? beyond_mean(*useful) : 0;
  });
  // A function has the CPU time of all threads.
  const double threads = threads_per_rank(data);
  const Suspect function = largest_function(data, [&](const RegionTree& tree, std::size_t row) {
    const Sampled own = sampled_at(tree, row);
    const Statistic& time = own.over_ranks;
    return own.imbalance() ? beyond_mean({time.sum / threads, 0, time.max / threads, time.max_at})
                           : 0;
  });
  return {region.if_over(excess.least / 2), function.if_over(excess.least / 3)};
}

// The caller that has most of an MPI call's samples, among the call sites.
inline RegionTree::Row main_caller_of(const ReportData& data, std::string_view call) {
  if (!data.samples) return std::nullopt;
  const RegionTree& tree = data.samples->call_sites;
  const RegionTree::Row row = tree.row_inside({}, call);
  if (!row) return std::nullopt;
  const std::vector<std::size_t> callers = supported_rows(tree, row);
  if (callers.empty() || tree.rows[callers.front()].kind == RegionKind::cut_off)
    return std::nullopt;
  return Suspect{callers.front(), sampled_at(tree, callers.front()).over_ranks.sum}.if_over(
      sampled_at(tree, *row).over_ranks.sum / 2);
}

}  // namespace papiary::detail
