#pragma once

// The regions joined by name, and ranked by self time.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/remarks.hpp"
#include "papiary/profile/detail/output/sheet.hpp"
#include "papiary/profile/detail/report/ratios.hpp"

namespace papiary::detail {

// All regions of one name and kind.
struct SameName {
  std::string_view name;
  double weight = 0;
  bool open = false;
  bool hides_share = false;  // Whether the weight may be less than the self time.
  std::optional<double> longest{};
  std::optional<double> bytes{};
  std::vector<std::optional<double>> self{};  // By metric; empty until a region has a visit.

  void add(const RegionTree& tree, const Shares& shares, std::size_t row) {
    open = open || tree.rows[row].open;
    if (!tree.rows[row].statistics[time_metric]) return;
    weight += shares.own[row];
    hides_share = hides_share || hides_self_time(tree, row);
    longest = std::max(longest, shown_of(tree, row, Extra::longest_visit));
    if (const auto sent = total_of(tree, row, Extra::bytes_sent)) bytes = bytes.value_or(0) + *sent;
    self.resize(tree.metrics.size(), 0.0);
    for (std::size_t i = 0; i < self.size(); ++i) {
      const std::optional<double> term = self_of(tree, row, i);
      std::optional<double>& sum = self[i];
      sum = sum && term && !is_partial(tree, row, i) ? std::optional{*sum + *term} : std::nullopt;
    }
  }
};

inline std::vector<SameName> joined_by_name(const RegionTree& tree, const Shares& shares) {
  std::vector<SameName> joined;
  joined.reserve(tree.rows.size() + 1);
  RegionIndex index;
  index.reserve(tree.rows.size());
  const auto name_at = [&](std::size_t id) { return joined[id - 1].name; };
  for (std::size_t row = 0; row < tree.rows.size(); ++row) {
    const std::string& name = tree.rows[row].name;
    const auto kind = static_cast<std::size_t>(tree.rows[row].kind);  // In place of a parent.
    std::size_t id = index.find(kind, name, name_at);
    if (id == RegionIndex::top) {
      id = index.add(kind, name);
      joined.push_back({name});
    }
    joined[id - 1].add(tree, shares, row);
  }
  if (shares.outside) {
    joined.push_back({.name = Shares::outside_name,
                      .weight = *shares.outside,
                      .hides_share = !shares.outside_time,
                      .self = {{}, shares.outside_time ? shares.outside : std::nullopt}});
  }
  for (SameName& each : joined) each.self.resize(tree.metrics.size());
  return joined;
}

inline Sheet flat_view(const RegionTree& tree, const Shares& shares,
                       std::span<const BoundRatio> ratios, std::size_t top) {
  const std::vector<SameName> joined = joined_by_name(tree, shares);
  std::vector<double> weights(joined.size());
  for (std::size_t i = 0; i < joined.size(); ++i) weights[i] = joined[i].weight;
  const std::vector<std::size_t> order = ranked(weights, top);
  const auto at = [&](std::size_t line) -> const SameName& { return joined[order[line]]; };

  Sheet sheet{.name_title = name_title_of(tree)};
  sheet.lines.reserve(order.size());
  sheet.left_out = joined.size() - order.size();
  for (const std::size_t i : order) {
    sheet.lines.push_back({printable(joined[i].name), 0, joined[i].open ? "still open" : "",
                           shares.share(weights[i])});
  }
  const int ranks = rank_count(tree);
  const auto add_self = [&](std::size_t i, const char* of_one, const char* of_several) {
    const int divisor = is_shown_for_a_rank(tree, i) ? ranks : 1;
    sheet.add({title_of(tree, i), divisor > 1 ? of_several : of_one},
              [&](std::size_t line) -> std::string {
                const std::optional<double>& value = at(line).self[i];
                return value ? readable(*value / divisor, tree.metrics[i].units) : missing_cell;
              });
  };
  add_self(calls_metric, "total", "per rank");
  sheet.add({"share", "self"}, [&](std::size_t line) -> std::string {
    const bool known = at(line).weight > 0 || at(line).self[time_metric];
    return known && !at(line).hides_share ? percent(sheet.lines[line].share) : missing_cell;
  });
  add_self(time_metric, "self", "self/rank");
  if (is_stored(tree, Extra::longest_visit)) {
    sheet.add({has_marks(tree) ? "longest visit" : "longest call", "with children", false, true},
              [&](std::size_t line) { return cell_of(at(line).longest, "s"); });
  }
  for (std::size_t i = first_event_metric; i < tree.metrics.size(); ++i) {
    if (!tree.metrics[i].instant) add_self(i, "self", "self/rank");
  }
  for (const BoundRatio& ratio : ratios) {
    if (ratio.below == time_metric) continue;  // A rate needs the slowest thread's self time.
    sheet.add({std::string{ratio.definition->name}, std::string{ratio.definition->units}},
              [&](std::size_t line) {
                return ratio_cell(ratio.value([&](std::size_t i) { return at(line).self[i]; }));
              });
  }
  if (is_stored(tree, Extra::bytes_sent)) {
    sheet.add({"bytes sent", "total"},
              [&](std::size_t line) { return cell_of(at(line).bytes, "B"); });
    sheet.add({"", "per call"}, [&](std::size_t line) {
      return cell_of(per_call(at(line).bytes, at(line).self[calls_metric]), "B");
    });
  }
  return sheet;
}

}  // namespace papiary::detail
