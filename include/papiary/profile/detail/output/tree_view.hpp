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
  // least its child's, so the ancestors of those regions stay. A summary has no rows of MPI's.
  TreeView(const ReportData& data, const Shares& shares, Detail detail, std::size_t top)
      : data_{data}, shares_{shares}, shows_all_{detail == Detail::all} {
    std::vector<double> weights(tree_.rows.size(), -1);
    std::size_t candidates = 0;
    for (std::size_t row = 0; row < weights.size(); ++row) {
      const bool is_candidate = shows_all_ || !is_in_mpi(tree_, row) || tree_.ends[row] > row + 1;
      if (!is_candidate) continue;
      weights[row] = shares.of[row];
      ++candidates;
    }
    std::vector<bool> shown(tree_.rows.size(), top == 0);
    if (top != 0) {
      for (const std::size_t row : ranked(weights, top)) shown[row] = true;
    }
    rows_.reserve(candidates);
    sheet_.name_title = name_title_of(tree_);
    sheet_.lines.reserve(candidates + 1);
    for (std::size_t row = 0; row < shown.size(); ++row) {
      if (!shown[row] || weights[row] < 0) continue;
      const RegionResult& region = tree_.rows[row];
      rows_.push_back(row);
      sheet_.lines.push_back(
          {printable(region.name), region.depth, remark_on(row), shares.share(shares.of[row])});
      nested_ = nested_ || tree_.ends[row] > row + 1;
    }
    sheet_.left_out = candidates - rows_.size();
    if (!shares.outside) return;
    sheet_.lines.push_back(
        {std::string{Shares::outside_name}, 0, "", shares.share(*shares.outside)});
  }

  Sheet sheet() && {
    add_metric(calls_metric);
    add_times();
    if (tree_.participants > 1) {
      add({"imbalance", "max/mean", true}, [&](std::size_t row) { return imbalance_cell(row); });
    }
    if (shows_all_) add_efficiencies_and_threads();
    for (std::size_t i = first_event_metric; i < tree_.metrics.size(); ++i) add_metric(i);
    for (const BoundRatio& ratio : ratios_of(data_)) {
      if (has_metric(tree_, ratio.definition->name)) continue;
      add({std::string{ratio.definition->name}, std::string{ratio.definition->units}},
          [&](std::size_t row) { return ratio_cell(ratio.value(tree_, row)); });
    }
    if (shows_all_) add_extras(ExtraPlace::last);
    return std::move(sheet_);
  }

 private:
  // `cell(row)` is for the regions, and `outside` for the line that may follow them.
  template <class Cell>
  void add(Sheet::Column column, Cell cell, const std::string& outside = missing_cell) {
    sheet_.add(std::move(column),
               [&](std::size_t line) { return line < rows_.size() ? cell(rows_[line]) : outside; });
  }

  // Over ranks the values are means, as the time is.
  void add_metric(std::size_t i) {
    const Metric& metric = tree_.metrics[i];
    if (metric.derived) {
      return add({title_of(tree_, i), metric.units.empty() ? "" : printable(metric.units)},
                 [&](std::size_t row) { return ratio_cell(total_of(tree_, row, i)); });
    }
    const auto cell = [&](std::size_t row, std::optional<double> value) {
      return cell_of(for_a_rank(tree_, row, i, value), metric.units);
    };
    const bool is_mean = is_shown_for_a_rank(tree_, i);
    add({title_of(tree_, i), is_mean || metric.instant ? "mean" : "total", false,
         i == calls_metric},
        [&](std::size_t row) { return cell(row, total_of(tree_, row, i)); });
    if (!shows_all_) return;
    if (nested_ && !metric.instant && i != calls_metric)
      add({"", "self"}, [&](std::size_t row) { return cell(row, self_of(tree_, row, i)); });
    if (is_mean)
      add({"", "total"},
          [&](std::size_t row) { return cell_of(total_of(tree_, row, i), metric.units); });
  }

  void add_efficiencies_and_threads() {
    if (std::ranges::any_of(
            rows_, [&](std::size_t row) { return efficiency_of(data_, row).has_value(); })) {
      add_efficiency_columns(sheet_, [&](std::size_t line) {
        return line < rows_.size() ? efficiency_of(data_, rows_[line]) : std::nullopt;
      });
    }
    if (std::ranges::any_of(rows_,
                            [&](std::size_t row) { return has_several_threads(tree_, row); })) {
      add_extras(ExtraPlace::if_threads);
      if (is_reduced(tree_)) add_extras(ExtraPlace::if_threads_of_ranks);
    }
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
          {"", "self", false, true},
          [&](std::size_t row) {
            return cell_of(as_shown(tree_, row, time_metric, self_of(tree_, row, time_metric)),
                           "s");
          },
          outside_time);
    }
    if (shows_all_) return add_extras(ExtraPlace::after_time);
    add(
        {"in MPI", "", false, true},
        [&](std::size_t row) -> std::string {
          const std::optional<double> time = total_of(tree_, row, time_metric);
          const std::optional<Statistic> useful = useful_time_of(tree_, row);
          if (!tree_.mpi_inside[row] || !useful || !(time > 0.0)) return "";
          return whole_percent(std::max(0.0, 1 - useful->sum / time.value_or(1)));
        },
        "");
    sheet_.drop_last_column_if_blank();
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
    std::string text = missing_values_remark(tree_, row);
    const std::optional<Trend> trend = growth_of(data_, row);
    if (trend && shares_.share(shares_.of[row]) >= 0.01)
      add_to_list(text, "; ", growth_remark(trend->factor()));
    if (may_overlap(tree_, row + 1, tree_.ends[row]))
      add_to_list(text, "; ", "regions inside may have run side by side");
    return text;
  }

  const ReportData& data_;
  const RegionTree& tree_ = data_.regions;
  const Shares& shares_;
  bool shows_all_;
  std::vector<std::size_t> rows_;  // By line.
  bool nested_ = false;            // Otherwise self values would repeat the totals.
  Sheet sheet_;
};

}  // namespace papiary::detail
