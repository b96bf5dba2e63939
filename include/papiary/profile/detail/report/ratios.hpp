#pragma once

// The ratios of the table that a report has the events for, and their values.

#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/detail/report/ratio_table.hpp"
#include "papiary/profile/detail/report/values.hpp"

namespace papiary::detail {

inline std::optional<double> if_finite(double value) noexcept {
  return std::isfinite(value) ? std::optional{value} : std::nullopt;
}

// A row of the table, with the positions of its metrics in a report.
struct BoundRatio {
  const Ratio* definition;
  double factor;
  std::vector<std::size_t> above;
  std::size_t below;

  // `input(metric)` gives an optional number.
  template <class Input>
  [[nodiscard]] std::optional<double> value(Input input) const {
    double sum = 0;
    for (const std::size_t metric : above) {
      const std::optional<double> term = input(metric);
      if (!term) return std::nullopt;
      sum += *term;
    }
    const double divisor = input(below).value_or(0);
    return divisor > 0 ? if_finite(factor * sum / divisor) : std::nullopt;
  }

  [[nodiscard]] std::optional<double> value(const RegionTree& tree, std::size_t row) const {
    return value([&](std::size_t metric) { return input_of(tree, row, metric); });
  }
};

inline std::vector<std::size_t> metrics_named(const ReportData& data, std::string_view names) {
  const std::vector<Metric>& metrics = data.regions.metrics;
  std::vector<std::size_t> found;
  while (found.empty() && !names.empty()) {
    const std::string_view pattern = take_until(names, " ");
    if (!flaw_of(pattern, fact_of(data, "cpu")).empty()) continue;
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      if (metrics[i].instant || !matches(pattern, metrics[i].name)) continue;
      if (found.empty() || has_wildcard(pattern)) found.push_back(i);
    }
  }
  return found;
}

inline double factor_of(const ReportData& data, const Ratio& ratio) {
  if (ratio.factor != cache_line_factor) return ratio.factor;
  return std::atoi(std::string{fact_of(data, "cache_line")}.c_str());
}

inline std::vector<BoundRatio> ratios_of(const ReportData& data) {
  std::vector<BoundRatio> ratios;
  for (const Ratio& ratio : ratio_table) {
    if (!ratios.empty() && ratios.back().definition->name == ratio.name) continue;
    std::vector<std::size_t> above = metrics_named(data, ratio.above);
    const std::vector<std::size_t> below = metrics_named(data, ratio.below);
    const double factor = factor_of(data, ratio);
    if (above.empty() || below.empty() || factor <= 0) continue;
    ratios.push_back({&ratio, factor, std::move(above), below.front()});
  }
  return ratios;
}

inline bool has_metric(const RegionTree& tree, std::string_view name) noexcept {
  for (const Metric& metric : tree.metrics) {
    if (same_ignoring_case(metric.name, name)) return true;
  }
  return false;
}

// For IPC and for rates, a fall is the regression.
inline bool more_is_better(const RegionTree& tree, Column column) {
  return name_of(tree, column) == "IPC" || units_of(tree, column).ends_with("/s");
}

}  // namespace papiary::detail
