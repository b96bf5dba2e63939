#pragma once

// The regions as a tree.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "papiary/profile/detail/output/remarks.hpp"
#include "papiary/profile/detail/output/sheet.hpp"
#include "papiary/profile/detail/report/efficiencies.hpp"
#include "papiary/profile/detail/report/ratios.hpp"
#include "papiary/profile/detail/report/trend.hpp"

namespace papiary::detail {

class TreeView {
 public:
  // With a `top` other than 0, only so many regions with the largest shares. A parent's share is at
  // least its child's, so the ancestors of those regions stay.
  TreeView(const RegionTree& tree, const Shares& shares, std::vector<BoundRatio> ratios,
           std::size_t top)
      : tree_{tree}, shares_{shares}, ratios_{std::move(ratios)} {
    std::vector<bool> shown(tree.rows.size(), top == 0);
    if (top != 0) {
      for (const std::size_t row : ranked(shares.of, top)) shown[row] = true;
    }
    rows_.reserve(shown.size());
    sheet_.lines.reserve(shown.size() + 1);
    for (std::size_t row = 0; row < shown.size(); ++row) {
      if (!shown[row]) continue;
      const RegionResult& region = tree.rows[row];
      rows_.push_back(row);
      sheet_.lines.push_back(
          {printable(region.name), region.depth, remark_on(row), shares.share(shares.of[row])});
      nested_ = nested_ || tree.ends[row] > row + 1;
    }
    sheet_.left_out = shown.size() - rows_.size();
    if (!shares.outside) return;
    sheet_.lines.push_back(
        {std::string{Shares::outside_name}, 0, "", shares.share(*shares.outside)});
  }

  Sheet sheet() && {
    add_total(calls_metric);
    add_times();
    if (tree_.participants > 1) {
      add({"imbalance", "max/mean", true}, [&](std::size_t row) { return imbalance_cell(row); });
    }
    if (std::ranges::any_of(
            rows_, [&](std::size_t row) { return efficiency_of(tree_, row).has_value(); })) {
      add_efficiency_columns(sheet_, [&](std::size_t line) {
        return line < rows_.size() ? efficiency_of(tree_, rows_[line]) : std::nullopt;
      });
    }
    if (std::ranges::any_of(rows_,
                            [&](std::size_t row) { return has_several_threads(tree_, row); })) {
      add_extras(ExtraPlace::if_threads);
      if (is_reduced(tree_)) add_extras(ExtraPlace::if_threads_of_ranks);
    }
    for (std::size_t i = first_event_metric; i < tree_.metrics.size(); ++i) add_total(i);
    for (const BoundRatio& ratio : ratios_) {
      if (has_metric(tree_, ratio.definition->name)) continue;
      add({std::string{ratio.definition->name}, std::string{ratio.definition->units}},
          [&](std::size_t row) { return ratio_cell(ratio.value(tree_, row)); });
    }
    add_extras(ExtraPlace::last);
    return std::move(sheet_);
  }

 private:
  // `cell(row)` is for the regions, and `outside` for the line that may follow them.
  template <class Cell>
  void add(Sheet::Column column, Cell cell, const std::string& outside = missing_cell) {
    sheet_.add(std::move(column),
               [&](std::size_t line) { return line < rows_.size() ? cell(rows_[line]) : outside; });
  }

  void add_total(std::size_t i) {
    const Metric& metric = tree_.metrics[i];
    if (metric.derived) {
      return add({title_of(tree_, i), metric.units.empty() ? "" : printable(metric.units)},
                 [&](std::size_t row) { return ratio_cell(total_of(tree_, row, i)); });
    }
    add({title_of(tree_, i), metric.instant ? "mean" : "total"},
        [&](std::size_t row) { return cell_of(total_of(tree_, row, i), metric.units); });
    if (!nested_ || metric.instant || i == calls_metric) return;
    add({"", "self"},
        [&](std::size_t row) { return cell_of(self_of(tree_, row, i), metric.units); });
  }

  void add_times() {
    const std::string outside_time = cell_of(shares_.outside_time, "s");
    add(
        {"share", ""},
        [&](std::size_t row) -> std::string {
          const std::optional<double> share = shares_.of_row(tree_, row);
          return share ? percent(*share) : missing_cell;
        },
        shares_.outside_time ? percent(shares_.share(shares_.outside.value_or(0))) : missing_cell);
    add(
        {"time", is_reduced(tree_) ? "mean" : "max"},
        [&](std::size_t row) { return cell_of(shown_of(tree_, row, time_metric), "s"); },
        outside_time);
    if (nested_) {
      add(
          {"", "self"},
          [&](std::size_t row) {
            return cell_of(as_shown(tree_, row, time_metric, self_of(tree_, row, time_metric)),
                           "s");
          },
          outside_time);
    }
    add_extras(ExtraPlace::after_time);
  }

  void add_extras(ExtraPlace place) {
    for (const ExtraColumn& column : extra_columns) {
      const bool is_computed = column.source == ExtraSource::thread_times;
      if (column.place != place || !(is_computed || is_stored(tree_, column.extra))) continue;
      add({std::string{column.title}, std::string{column.subtitle}}, [&](std::size_t row) {
        const std::optional<double> value = shown_of(tree_, row, column.extra);
        return column.units.empty() ? ratio_cell(value) : cell_of(value, column.units);
      });
    }
  }

  [[nodiscard]] std::string imbalance_cell(std::size_t row) const {
    const std::optional<Statistic> time = load_of(tree_, row);
    if (!time || time->contributors < 2) return missing_cell;
    std::string ratio = fixed(time->imbalance(), 2);
    if (time->imbalance() < 1.05) return ratio;
    return concat({ratio, " ", participant(tree_, time->max_at)});
  }

  // The visits of a small region may grow by chance.
  [[nodiscard]] std::string remark_on(std::size_t row) const {
    std::string text = gaps(tree_, row);
    const std::optional<Trend> trend = trend_of(tree_, row);
    if (trend && trend->grows() && shares_.share(shares_.of[row]) >= 0.01)
      add_to_list(text, "; ", growth_remark(trend->factor()));
    if (may_overlap(tree_, row + 1, tree_.ends[row]))
      add_to_list(text, "; ", "regions inside may have run side by side");
    return text;
  }

  const RegionTree& tree_;
  const Shares& shares_;
  std::vector<BoundRatio> ratios_;
  std::vector<std::size_t> rows_;  // By line.
  bool nested_ = false;            // Otherwise self values would repeat the totals.
  Sheet sheet_;
};

}  // namespace papiary::detail
