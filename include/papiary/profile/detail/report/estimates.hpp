#pragma once

// The one definition of each sampled figure, and of what the samples can support.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <vector>

#include "papiary/profile/detail/report/shares.hpp"

namespace papiary::detail {

// Fewer samples do not even tell a value's order of magnitude.
inline constexpr double least_samples = 5;

struct Estimate {
  double value = 0;
  double margin = 0;  // Two standard errors: 19 runs in 20 come this close to the true value.
};

// One figure of a row, with the samples that it rests on.
struct Sampled {
  Statistic over_ranks{};
  double samples = 0;

  [[nodiscard]] bool is_supported() const noexcept {
    return samples >= least_samples && over_ranks.sum > 0;
  }

  // It takes the margin of the largest value. With a smaller margin it would be rounded more
  // finely, and could be shown as more than the largest.
  [[nodiscard]] Estimate mean() const noexcept { return {over_ranks.mean(), largest().margin}; }

  [[nodiscard]] Estimate largest() const noexcept {
    return estimate(over_ranks.max, samples_of(over_ranks.max));
  }

  [[nodiscard]] Estimate share_of(double whole) const noexcept {
    const double share = std::min(over_ranks.sum / whole, 1.0);
    return {share, estimate(share, samples).margin * std::sqrt(1 - share)};
  }

  // Empty unless the ranks differ by more than chance. The more ranks, the more the largest of them
  // stands out by chance alone.
  [[nodiscard]] std::optional<double> imbalance() const noexcept {
    const double usual = samples_of(over_ranks.mean());
    const double by_chance =
        (1 + std::sqrt(2 * std::log(over_ranks.contributors))) * std::sqrt(usual) + 3;
    const bool is_real = samples_of(over_ranks.max) - usual > by_chance;
    return is_real && over_ranks.imbalance() >= 1.05 ? std::optional{over_ranks.imbalance()}
                                                     : std::nullopt;
  }

  static Estimate estimate(double value, double samples) noexcept {
    return {value, 2 * value / std::sqrt(samples)};
  }

 private:
  [[nodiscard]] double samples_of(double value) const noexcept {
    return samples * value / over_ranks.sum;
  }
};

// `counted_in` is the metric that has the figure's samples.
inline Sampled sampled_at(const RegionTree& tree, std::size_t row,
                          std::size_t metric = sampled_metric,
                          std::size_t counted_in = samples_metric) {
  const auto& statistics = tree.rows[row].statistics;
  return {statistics[metric].value_or(Statistic{}),
          statistics[counted_in].value_or(Statistic{}).sum};
}

inline Sampled with_callees_at(const RegionTree& functions, std::size_t row) {
  return sampled_at(functions, row, with_callees_metric, samples_with_callees_metric);
}

// The sum over the rows that `wanted(row)` picks. Only `sum` and `samples` are set, since the
// largest values of different rows cannot be added.
template <class Wanted>
Sampled sum_of_rows(const RegionTree& tree, Wanted wanted) {
  Sampled all;
  for (std::size_t row = 0; row < tree.rows.size(); ++row) {
    if (!wanted(tree.rows[row])) continue;
    const Sampled own = sampled_at(tree, row);
    all.over_ranks.sum += own.over_ranks.sum;
    all.samples += own.samples;
  }
  return all;
}

inline Sampled sum_of_all(const RegionTree& tree) {
  return sum_of_rows(tree, [](const RegionResult& row) { return row.depth == 0; });
}

// What shares are of: all the CPU time or all the events, sampled or not.
inline double sampled_total(const ReportData& data, const Samples& samples) {
  const std::optional<Statistic>& counted = are_of_time(samples) ? data.cpu_time : data.event_total;
  return std::max(sum_of_all(samples.stacks).over_ranks.sum, counted.value_or(Statistic{}).sum);
}

// The rows directly inside `parent`, or without one at the top, that the samples support. The
// largest comes first.
inline std::vector<std::size_t> supported_rows(const RegionTree& tree, RegionTree::Row parent) {
  std::vector<double> values;
  std::vector<std::size_t> rows;
  for (std::size_t row = parent ? *parent + 1 : 0;
       row < (parent ? tree.ends[*parent] : tree.rows.size()); row = tree.ends[row]) {
    if (!sampled_at(tree, row).is_supported()) continue;
    rows.push_back(row);
    values.push_back(sampled_at(tree, row).over_ranks.sum);
  }
  std::vector<std::size_t> order = ranked(values, 0);
  for (std::size_t& position : order) position = rows[position];
  return order;
}

}  // namespace papiary::detail
