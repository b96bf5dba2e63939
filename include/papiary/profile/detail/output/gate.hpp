#pragma once

// The rules by which one run is worse than another.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/compare.hpp"
#include "papiary/profile/detail/output/comparison_view.hpp"
#include "papiary/profile/detail/output/output.hpp"
#include "papiary/profile/detail/report/ratios.hpp"

namespace papiary::detail {

struct MatchedColumn {
  Column before;
  Column after;
};

inline MetricChange change_of(const Matching& both, const std::vector<std::string>& path, Match row,
                              MatchedColumn column) {
  return {path, name_of(regions_of(both.after), column.after),
          comparable_of(regions_of(both.before), row.before, column.before),
          comparable_of(regions_of(both.after), row.after, column.after)};
}

class Gate {
 public:
  Gate(const Site& site, const Matching& both, std::string_view metric, double threshold,
       double least_share)
      : site_{site},
        both_{both},
        before_{of_whole_run(both.before, "earlier")},
        after_{of_whole_run(both.after, "later")},
        column_{matched(metric)},
        threshold_{threshold},
        least_share_{least_share} {}

  std::vector<MetricChange> regressions() && {
    check_values();
    if (is_sum() && is_reduced(before_) && is_reduced(after_)) check_largest_ranks();
    if (is_sum()) check_new_regions();
    return std::move(found_);
  }

 private:
  // A run that was cut short would pass for a faster one.
  [[nodiscard]] const RegionTree& of_whole_run(const Report& report, std::string_view which) const {
    const std::string why = why_cut_short(data_of(report));
    if (why.empty()) return regions_of(report);
    site_.fail(PapiErrc::invalid_argument,
               {"the ", which, " report ", printable(why), ", so it cannot be judged"});
  }

  [[nodiscard]] MatchedColumn matched(std::string_view name) const {
    const std::optional<Column> later = column_named(site_, after_, name);
    if (later && later->extra != nullptr) return {*later, *later};
    for (const Match& metric : both_.metrics) {
      if (later == Column{metric.after}) return {metric.before, metric.after};
    }
    if (later && metric_position(site_, before_.metrics, name)) {
      site_.fail(PapiErrc::conflict, {"the reports measured ", name,
                                      " with different options, such as the domain or "
                                      "subtract_overhead"});
    }
    std::string common;
    for (const Match& metric : both_.metrics)
      add_to_list(common, ", ", after_.metrics[metric.after].name);
    site_.fail(PapiErrc::no_event, {"the ", later ? "earlier" : "later", " report has no metric \"",
                                    name, "\". Both have ", common});
  }

  [[nodiscard]] bool is_sum() const noexcept {
    return column_.after.extra == nullptr && !after_.metrics[column_.after.metric].instant;
  }

  // Calls `use(row, change)` for each region of both reports.
  template <class Use>
  void for_each_change(Use use) const {
    std::vector<std::string> path;
    for (const Match& row : both_.regions) {
      step_to(path, after_.rows[row.after]);
      use(row, change_of(both_, path, row, column_));
    }
  }

  void check_values() {
    const bool has_weight = is_sum() && column_.after != calls_metric;
    const Weights times{after_, time_metric};
    const Weights amounts{after_, has_weight ? column_.after.metric : time_metric};
    const double worse = more_is_better(after_, column_.after) ? -1 : 1;
    bool compared = false;
    for_each_change([&](Match row, const MetricChange& change) {
      compared = compared || change.relative();
      const Weights& sizes = change.after ? amounts : times;
      if (sizes.of[row.after] < least_share_ * sizes.sum ||
          is_only_timed(after_, row.after, column_.after) ||
          is_only_timed(before_, row.before, column_.before))
        return;
      if (change.before.has_value() != change.after.has_value()) {
        site_.fail(
            PapiErrc::no_event,
            {"the region \"", printable(change.path.back()), "\" lacks ", change.metric, " in the ",
             change.before ? "later" : "earlier", " report; see that report's problems"});
      }
      if (worse * change.relative().value_or(0) > threshold_) found_.push_back(change);
    });
    if (compared) return;
    site_.fail(PapiErrc::no_event,
               {"no region has ", name_of(after_, column_.after), " in both reports"});
  }

  // Over the regions at the top, the sum of one number of their statistics.
  static double whole_of(const RegionTree& tree, Column column, Pick number) {
    double sum = 0;
    for (std::size_t row = 0; row < tree.rows.size(); row = tree.ends[row])
      sum += pick(statistic_of(tree, row, column).value_or(Statistic{}), number);
    return sum;
  }

  // The mean over ranks can stay the same while one rank holds up the job.
  void check_largest_ranks() {
    const double least = least_share_ * whole_of(after_, column_.after, Pick::max);
    for_each_change([&](Match row, const MetricChange& change) {
      const std::optional<Statistic> was = statistic_of(before_, row.before, column_.before);
      const std::optional<Statistic> is = statistic_of(after_, row.after, column_.after);
      if (!change.relative() || !was || !is || is->max < least || is->max == is->min) return;
      const MetricChange most{change.path, change.metric, was->max, is->max, is->max_at};
      if (most.relative() > threshold_) found_.push_back(most);
    });
  }

  // A new region at the top has no region around it that would grow. Work that has only moved
  // there, or got a new name, leaves the whole as it was.
  void check_new_regions() {
    const double allowed = (1 + threshold_) * whole_of(before_, column_.before, Pick::sum);
    if (!(whole_of(after_, column_.after, Pick::sum) > allowed)) return;
    for (std::size_t row = 0; row < after_.rows.size(); row = after_.ends[row]) {
      const std::optional<double> value = shown_of(after_, row, column_.after);
      if (both_.kept_after[row] || !(value > 0)) continue;
      found_.push_back({{after_.rows[row].name}, name_of(after_, column_.after), 0, value});
    }
  }

  const Site& site_;
  const Matching& both_;
  const RegionTree& before_;
  const RegionTree& after_;
  MatchedColumn column_;
  double threshold_;
  double least_share_;
  std::vector<MetricChange> found_;
};

}  // namespace papiary::detail
