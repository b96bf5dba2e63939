#pragma once

// The rules by which one run is worse than another.

#include <algorithm>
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
#include "papiary/profile/detail/report/without_start_up.hpp"

namespace papiary::detail {

struct MatchedColumn {
  Column before;
  Column after;
};

inline MetricChange change_of(const RegionTree& before, const RegionTree& after,
                              const std::vector<std::string>& path, Match row,
                              MatchedColumn column) {
  return {path, name_of(after, column.after), comparable_of(before, row.before, column.before),
          comparable_of(after, row.after, column.after)};
}

inline double increase_of(const MetricChange& change) noexcept {
  return change.after.value_or(0) - change.before.value_or(0);
}

class Gate {
 public:
  Gate(const Site& site, const Matching& both, std::string_view metric, double threshold,
       double least_share)
      : site_{site},
        both_{both},
        before_{of_whole_run(both.before, "earlier", &Statistic::min)},
        after_{of_whole_run(both.after, "later", &Statistic::max)},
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
  [[nodiscard]] RegionTree of_whole_run(const Report& report, std::string_view which,
                                        StartUpBound start_up) const {
    const std::string why = why_cut_short(data_of(report));
    if (why.empty()) return regions_without_start_up(data_of(report), start_up);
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

  [[nodiscard]] bool has_weight() const noexcept {
    return is_sum() && column_.after != calls_metric;
  }

  // Less growth than this, summed over ranks, is ignored. Times differ by that much between equal
  // runs. Counts do not, so for a count it holds only if the sum has fallen: a better run may pay a
  // little somewhere.
  [[nodiscard]] double least_growth() const {
    if (!has_weight()) return 0;
    const double earlier = Weights{regions_of(both_.before), column_.before.metric}.sum;
    const std::string_view units = units_of(after_, column_.after);
    const bool is_time = column_.after == time_metric || units == "s" || units == "ns";
    const bool applies =
        is_time || Weights{regions_of(both_.after), column_.after.metric}.sum < earlier;
    return applies ? std::min(least_share_, threshold_) * earlier : 0;
  }

  // A rank's wait in MPI varies as much as the others' work does, however short the wait is. So
  // time in MPI must grow by the threshold's part of the whole run, and on average: a single rank
  // also waits longer when it has become faster.
  [[nodiscard]] bool may_be_waiting(Match row, double growth, Pick number) const {
    if (column_.after != time_metric ||
        !(is_mpi_call(after_, row.after) || after_.mpi_inside[row.after]))
      return false;
    const auto useful = [&](const RegionTree& tree, std::size_t own) {
      return pick(useful_time_of(tree, own).value_or(single(0, 0)), number);
    };
    return (number == Pick::max || growth < threshold_ * whole_before_) &&
           useful(after_, row.after) - useful(before_, row.before) <
               least_growth_ / rank_count(before_);
  }

  // `number` says whether the change is of the ranks' mean, sum or largest value.
  [[nodiscard]] bool is_too_small(Match row, const MetricChange& change, Pick number) const {
    const double growth = increase_of(change);
    const double least = least_growth_ / (number == Pick::sum ? 1 : rank_count(before_));
    return least > 0 && (growth < least || may_be_waiting(row, growth, number));
  }

  // Calls `use(row, change)` for each region of both reports.
  template <class Use>
  void for_each_change(Use use) const {
    std::vector<std::string> path;
    for (const Match& row : both_.regions) {
      step_to(path, after_.rows[row.after]);
      use(row, change_of(before_, after_, path, row, column_));
    }
  }

  // The sum over all regions, in the units of a region's value; 0 for a metric without weight.
  [[nodiscard]] double whole_as_shown(const RegionTree& tree, Column column) const {
    if (!has_weight()) return 0;
    return Weights{tree, column.metric}.sum / (column == time_metric ? rank_count(tree) : 1);
  }

  void check_values() {
    const Pick number = column_.after == time_metric ? Pick::mean : Pick::sum;
    const Weights times{after_, time_metric};
    const Weights amounts{after_, has_weight() ? column_.after.metric : time_metric};
    const double worse = more_is_better(after_, column_.after) ? -1 : 1;
    bool compared = false;
    std::vector<MetricChange> small_at_top;
    for_each_change([&](Match row, const MetricChange& change) {
      compared = compared || change.relative();
      if (is_only_timed(after_, row.after, column_.after) ||
          is_only_timed(before_, row.before, column_.before))
        return;
      const Weights& sizes = change.after ? amounts : times;
      const bool is_small = sizes.of[row.after] < least_share_ * sizes.sum;
      if (!is_small && change.before.has_value() != change.after.has_value()) {
        site_.fail(
            PapiErrc::no_event,
            {"the region \"", printable(change.path.back()), "\" lacks ", change.metric, " in the ",
             change.before ? "later" : "earlier", " report; see that report's problems"});
      }
      if (!(worse * change.relative().value_or(0) > threshold_)) return;
      if (!is_small && !is_too_small(row, change, number)) {
        found_.push_back(change);
      } else if (change.path.size() == 1) {
        small_at_top.push_back(change);
      }
    });
    if (!compared) {
      site_.fail(PapiErrc::no_event,
                 {"no region has ", name_of(after_, column_.after), " in both reports"});
    }
    if (!small_at_top.empty() && has_weight() && has_unexplained_growth())
      found_.insert(found_.end(), small_at_top.begin(), small_at_top.end());
  }

  // Whether the sum has grown by more than the threshold, beyond the regressions found at the top.
  // Small changes inside a region add up in that region, but no region is around the top ones.
  [[nodiscard]] bool has_unexplained_growth() const {
    double growth = whole_as_shown(after_, column_.after) - whole_before_;
    for (const MetricChange& change : found_) {
      if (change.path.size() == 1) growth -= increase_of(change);
    }
    return growth > threshold_ * whole_before_;
  }

  // Over the regions at the top, the sum of one number of their statistics.
  static double sum_at_top(const RegionTree& tree, Column column, Pick number) {
    double sum = 0;
    for (std::size_t row = 0; row < tree.rows.size(); row = tree.ends[row])
      sum += pick(statistic_of(tree, row, column).value_or(Statistic{}), number);
    return sum;
  }

  // The mean over ranks can stay the same while one rank holds up the job.
  void check_largest_ranks() {
    const double least = least_share_ * sum_at_top(after_, column_.after, Pick::max);
    for_each_change([&](Match row, const MetricChange& change) {
      const std::optional<Statistic> was = statistic_of(before_, row.before, column_.before);
      const std::optional<Statistic> is = statistic_of(after_, row.after, column_.after);
      if (!change.relative() || !was || !is || is->max < least || is->max == is->min) return;
      const MetricChange most{change.path, change.metric, was->max, is->max, is->max_at};
      if (most.relative() > threshold_ && !is_too_small(row, most, Pick::max))
        found_.push_back(most);
    });
  }

  // A new region at the top has no region around it that would grow. Work that has only moved
  // there, or got a new name, leaves the whole as it was.
  void check_new_regions() {
    const double allowed = (1 + threshold_) * sum_at_top(before_, column_.before, Pick::sum);
    if (!(sum_at_top(after_, column_.after, Pick::sum) > allowed)) return;
    for (std::size_t row = 0; row < after_.rows.size(); row = after_.ends[row]) {
      const std::optional<double> value = shown_of(after_, row, column_.after);
      if (both_.kept_after[row] || !(value > 0)) continue;
      found_.push_back({{after_.rows[row].name}, name_of(after_, column_.after), 0, value});
    }
  }

  const Site& site_;
  const Matching& both_;
  RegionTree before_;
  RegionTree after_;
  MatchedColumn column_;
  double threshold_;
  double least_share_;
  double least_growth_ = least_growth();
  double whole_before_ = whole_as_shown(before_, column_.before);
  std::vector<MetricChange> found_;
};

}  // namespace papiary::detail
