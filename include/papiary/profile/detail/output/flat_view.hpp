#pragma once

// The regions joined by name, and ranked by self time.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/remarks.hpp"
#include "papiary/profile/detail/output/sheet.hpp"
#include "papiary/profile/detail/report/ratios.hpp"

namespace papiary::detail {

// All regions of one name.
struct SameName {
  std::string_view name;
  double weight = 0;
  bool open = false;
  std::optional<double> longest{};
  std::optional<double> bytes{};
  std::vector<std::optional<double>> self{};  // By metric; empty until a region has a visit.

  void add(const ReportData& data, const Shares& shares, std::size_t row) {
    open = open || data.regions[row].open;
    if (!data.regions[row].statistics[time_metric]) return;
    weight += shares.own[row];
    longest =
        std::max(longest, shown_of(data, row, column_of_extra(data, extra_named("longest_visit"))));
    if (const auto sent = total_of(data, row, column_of_extra(data, extra_named("bytes_sent"))))
      bytes = bytes.value_or(0) + *sent;
    self.resize(data.metrics.size(), 0.0);
    for (std::size_t i = 0; i < self.size(); ++i) {
      const std::optional<double> term = self_of(data, row, i);
      std::optional<double>& sum = self[i];
      sum = sum && term && !is_partial(data, row, i) ? std::optional{*sum + *term} : std::nullopt;
    }
  }
};

inline std::vector<SameName> joined_by_name(const ReportData& data, const Shares& shares) {
  std::vector<SameName> joined;
  joined.reserve(data.regions.size() + 1);
  RegionIndex index;
  index.reserve(data.regions.size());
  const auto name_of = [&](std::size_t id) { return joined[id - 1].name; };
  for (std::size_t row = 0; row < data.regions.size(); ++row) {
    const std::string& name = data.regions[row].name;
    std::size_t id = index.find(RegionIndex::root, name, name_of);
    if (id == RegionIndex::root) {
      id = index.add(RegionIndex::root, name);
      joined.push_back({name});
    }
    joined[id - 1].add(data, shares, row);
  }
  if (shares.outside) {
    joined.push_back(
        {.name = outside_name, .weight = *shares.outside, .self = {{}, shares.outside}});
  }
  for (SameName& each : joined) each.self.resize(data.metrics.size());
  return joined;
}

inline Sheet flat_view(const ReportData& data, const Shares& shares, std::size_t top) {
  const std::vector<SameName> joined = joined_by_name(data, shares);
  std::vector<double> weights(joined.size());
  for (std::size_t i = 0; i < joined.size(); ++i) weights[i] = joined[i].weight;
  const std::vector<std::size_t> order = ranked(weights, top);
  const auto at = [&](std::size_t line) -> const SameName& { return joined[order[line]]; };

  Sheet sheet;
  sheet.lines.reserve(order.size());
  sheet.left_out = joined.size() - order.size();
  for (const std::size_t i : order) {
    sheet.lines.push_back({printable(joined[i].name), 0, joined[i].open ? "still open" : "",
                           shares.share(weights[i])});
  }
  sheet.add({"calls", "total"},
            [&](std::size_t line) { return cell_of(at(line).self[calls_metric], ""); });
  sheet.add({"share", "self"}, [&](std::size_t line) -> std::string {
    const bool known = at(line).weight > 0 || at(line).self[time_metric];
    return known ? percent(sheet.lines[line].share) : missing_cell;
  });
  const int ranks = is_reduced(data) ? std::max(data.participants, 1) : 1;
  sheet.add({"time", ranks > 1 ? "self/rank" : "self"}, [&](std::size_t line) -> std::string {
    const std::optional<double>& time = at(line).self[time_metric];
    return time ? readable(*time / ranks, "s") : missing_cell;
  });
  if (!data.extras[extra_named("longest_visit")].empty()) {
    sheet.add({"longest visit", "with children"},
              [&](std::size_t line) { return cell_of(at(line).longest, "s"); });
  }
  for (std::size_t i = first_event_metric; i < data.metrics.size(); ++i) {
    if (data.metrics[i].instant) continue;
    sheet.add({title_of(data, i), "self"},
              [&](std::size_t line) { return cell_of(at(line).self[i], data.metrics[i].units); });
  }
  for (const BoundRatio& ratio : ratios_of(data)) {
    if (ratio.below == time_metric) continue;  // A rate needs the slowest thread's self time.
    sheet.add({std::string{ratio.definition->name}, std::string{ratio.definition->units}},
              [&](std::size_t line) {
                return ratio_cell(ratio.value([&](std::size_t i) { return at(line).self[i]; }));
              });
  }
  if (!data.extras[extra_named("bytes_sent")].empty()) {
    sheet.add({"bytes sent", "total"},
              [&](std::size_t line) { return cell_of(at(line).bytes, "B"); });
    sheet.add({"", "mean"}, [&](std::size_t line) {
      return cell_of(per_call(at(line).bytes, at(line).self[calls_metric]), "B");
    });
  }
  return sheet;
}

}  // namespace papiary::detail
