#pragma once

#include "papiary/profile/derive.hpp"

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include "papiary/profile/detail/report/ratios.hpp"

namespace papiary {
namespace detail {

// `value_of(row)` gives an optional number.
template <class Value>
void add_derived(RegionTree& tree, std::string_view name, std::string_view units, Value value_of) {
  for (std::size_t row = 0; row < tree.rows.size(); ++row) {
    const std::optional<double> value = value_of(row);
    tree.rows[row].statistics.push_back(value ? std::optional{single(*value, 0)} : std::nullopt);
  }
  tree.metrics.push_back(
      {.name = std::string{name}, .units = std::string{units}, .instant = true, .derived = true});
}

}  // namespace detail

PAPIARY_DETAIL_INLINE Report derive(const Report& report) {
  detail::ReportData data = detail::data_of(report);
  detail::RegionTree& tree = data.regions;
  for (const detail::BoundRatio& ratio : detail::ratios_of(data)) {
    if (detail::has_metric(tree, ratio.definition->name)) continue;
    detail::add_derived(tree, ratio.definition->name, ratio.definition->units,
                        [&](std::size_t row) { return ratio.value(tree, row); });
  }
  return detail::make_report(std::move(data));
}

PAPIARY_DETAIL_INLINE Report derive(const Report& report, const Formula& formula,
                                    std::source_location where) {
  const detail::Site site{"derive", where};
  detail::ReportData data = detail::data_of(report);
  detail::RegionTree& tree = data.regions;
  const std::string_view name = detail::trimmed(formula.name);
  if (name.empty() || !formula.compute) {
    site.fail(PapiErrc::invalid_argument, {"a formula needs a name and a function"});
  }
  if (detail::has_metric(tree, name)) {
    site.fail(PapiErrc::conflict, {"the report has a metric \"", name, "\" already"});
  }
  std::vector<std::size_t> columns;
  for (const std::string& input : formula.inputs) {
    if (const auto column = detail::metric_position(site, tree.metrics, input)) {
      columns.push_back(*column);
    } else {
      const std::string problem = detail::concat(
          {name, " has no values: its input \"", input, "\" is not among the report's metrics"});
      data.problems.push_back({problem, 0, tree.participants, ProblemKind::events});
    }
  }
  std::vector<double> inputs;
  detail::add_derived(tree, name, formula.units, [&](std::size_t row) {
    inputs.clear();
    for (const std::size_t column : columns) {
      if (const auto input = detail::input_of(tree, row, column)) inputs.push_back(*input);
    }
    const bool whole = inputs.size() == formula.inputs.size();
    return whole ? detail::if_finite(formula.compute(inputs)) : std::nullopt;
  });
  return detail::make_report(std::move(data));
}

}  // namespace papiary
