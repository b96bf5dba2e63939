#pragma once

// Two reports side by side.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/detail/output/remarks.hpp"
#include "papiary/profile/detail/output/sheet.hpp"
#include "papiary/profile/detail/report/matching.hpp"

namespace papiary::detail {

inline std::optional<double> relative_change(std::optional<double> before,
                                             std::optional<double> after) noexcept {
  if (!before || !after) return std::nullopt;
  if (*after == *before) return 0;
  if (*before == 0) return std::copysign(std::numeric_limits<double>::infinity(), *after);
  return (*after - *before) / std::abs(*before);
}

// Larger growth is easier to read as a factor.
inline constexpr double most_in_percent = 9;

inline std::string change_cell(std::optional<double> change) {
  if (!change || std::isnan(*change)) return missing_cell;
  if (std::isinf(*change)) return "from 0";
  if (*change > most_in_percent) return so_many_times(1 + *change);
  return *change == 0 ? "=" : concat({*change > 0 ? "+" : "", percent(*change)});
}

inline std::string gaps_of_both(const Matching& both, Match row) {
  std::string before = missing_values_remark(regions_of(both.before), row.before);
  const std::string after = missing_values_remark(regions_of(both.after), row.after);
  if (before == after) return before;
  std::string text = before.empty() ? "" : "before: " + before;
  if (!after.empty()) add_to_list(text, "; ", "after: " + after);
  return text;
}

inline Sheet comparison_view(const Matching& both) {
  const RegionTree& after = regions_of(both.after);
  Sheet sheet{.name_title = name_title_of(after)};
  sheet.lines.reserve(both.regions.size());
  for (const Match& row : both.regions) {
    const RegionResult& region = after.rows[row.after];
    sheet.lines.push_back({printable(region.name), region.depth, gaps_of_both(both, row)});
  }
  for (const Match& metric : both.metrics) {
    const auto earlier = [&](std::size_t line) {
      return comparable_of(regions_of(both.before), both.regions[line].before, metric.before);
    };
    const auto later = [&](std::size_t line) {
      return comparable_of(after, both.regions[line].after, metric.after);
    };
    const auto cell = [&](std::optional<double> value) {
      return after.metrics[metric.after].derived
                 ? ratio_cell(value)
                 : cell_of(value, after.metrics[metric.after].units);
    };
    sheet.add({title_of(after, metric.after), "before"},
              [&](std::size_t line) { return cell(earlier(line)); });
    sheet.add({"", "after"}, [&](std::size_t line) { return cell(later(line)); });
    sheet.add({"", "change"}, [&](std::size_t line) {
      return change_cell(relative_change(earlier(line), later(line)));
    });
  }
  return sheet;
}

inline std::string side_heading(std::string_view side, const ReportData& data) {
  std::string text = concat({side, ": ", participants(data.regions, data.regions.participants)});
  if (data.run_time) text += " for " + readable(data.run_time->max, "s");
  if (!fact_of(data, fact::partial).empty()) text += " (partial)";
  add_to_list(text, ", ", origin(data));
  return text;
}

// A line for each region that the other report lacks.
inline void add_unmatched(std::vector<std::string>& lines, std::string_view what,
                          const RegionTree& tree, const std::vector<bool>& kept) {
  PathWalk walk{"/"};
  for (std::size_t row = 0; row < kept.size(); ++row) {
    const std::string& path = walk.step(tree.rows[row], printable(tree.rows[row].name));
    if (kept[row]) continue;
    lines.push_back(
        concat({what, ": ", path, " (", cell_of(shown_of(tree, row, time_metric), "s"), ")"}));
  }
}

inline std::vector<std::string> unmatched_regions(const Matching& both) {
  std::vector<std::string> lines;
  add_unmatched(lines, "Added", regions_of(both.after), both.kept_after);
  add_unmatched(lines, "Removed", regions_of(both.before), both.kept_before);
  return lines;
}

// The metrics that the sheet leaves out, and what its titles do not say.
inline std::vector<std::string> comparison_remarks(const Matching& both) {
  std::vector<std::string> lines;
  for (const Match& metric : both.metrics) {
    std::string line = legend(regions_of(both.after), metric.after);
    if (!line.empty()) lines.push_back(std::move(line));
  }
  const auto say = [&](std::string_view side, const Report& report, std::size_t Match::* position) {
    for (std::size_t i = 0; i < report.metrics().size(); ++i) {
      if (std::ranges::count(both.metrics, i, position) > 0) continue;
      lines.push_back(
          concat({side, ": ", printable(report.metrics()[i].name),
                  " is not compared. The other report lacks it, or has other options"}));
    }
  };
  say("Before", both.before, &Match::before);
  say("After", both.after, &Match::after);
  return lines;
}

}  // namespace papiary::detail
