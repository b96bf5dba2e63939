#pragma once

// The rules by which one run is worse than another.

#include <algorithm>
#include <cmath>
#include <papiary/profile.hpp>
#include <string>
#include <utility>
#include <vector>

#include "verbs.hpp"

namespace command {

// What one rule has found in one region.
struct Regression {
  enum class Rule { value, slowest_rank, new_region };

  Rule rule;
  papiary::MetricChange change;
  std::string remark{};

  [[nodiscard]] std::pair<Rule, Path> subject() const { return {rule, change.path}; }
  [[nodiscard]] double size() const { return std::abs(change.relative().value_or(0)); }
};

// A gate for one metric.
class Gate {
 public:
  Gate(const papiary::Report& before, const papiary::Report& after, std::string metric,
       double threshold)
      : before_{before}, after_{after}, metric_{std::move(metric)}, threshold_{threshold} {}

  std::vector<Regression> regressions() && {
    const papiary::Comparison comparison = papiary::compare(before_, after_);
    // This throws if a report lacks the metric, so that the gate cannot pass for lack of numbers.
    const auto grown = comparison.regressions(metric_, threshold_);
    if (more_is_better()) {
      check_for_falls();
    } else {
      for (const papiary::MetricChange& change : grown) found_.push_back({Rule::value, change});
    }
    if (adds_up()) {
      check_ranks(comparison);
      check_new_regions(comparison);
    }
    return std::move(found_);
  }

  [[nodiscard]] bool more_is_better() const {
    return std::ranges::any_of(after_.metrics(), [&](const papiary::Metric& metric) {
      return lower_case(metric.name) == lower_case(metric_) &&
             (metric.name == "IPC" || metric.units.ends_with("/s"));
    });
  }

 private:
  using Rule = Regression::Rule;

  // Only sums have self values.
  [[nodiscard]] bool adds_up() const {
    return std::ranges::any_of(
        paths_of(after_), [&](const Path& path) { return after_.self(path, metric_).has_value(); });
  }

  // Over the regions at the top, the sum of one member of their statistics.
  [[nodiscard]] double whole(const papiary::Report& report,
                             double papiary::Statistic::* member) const {
    double sum = 0;
    for (const papiary::RegionResult& region : report.regions()) {
      if (region.depth == 0)
        sum += report.find(region.name, metric_).value_or(papiary::Statistic{}).*member;
    }
    return sum;
  }

  // A fall is a growth from the later report to the earlier one.
  void check_for_falls() {
    if (threshold_ >= 1) return;
    for (auto change :
         papiary::compare(after_, before_).regressions(metric_, threshold_ / (1 - threshold_))) {
      std::swap(change.before, change.after);
      found_.push_back({Rule::value, change});
    }
  }

  // The mean over ranks can stay the same while one rank holds up the job.
  void check_ranks(const papiary::Comparison& comparison) {
    constexpr auto ranks = papiary::StatisticsOver::ranks;
    if (before_.over() != ranks || after_.over() != ranks) return;
    const double least = whole(after_, &papiary::Statistic::max) / 100;
    for (const papiary::MetricChange& region : comparison.changes()) {
      if (region.metric != "calls") continue;  // Each region once.
      const auto was = before_.find(region.path, metric_);
      const auto is = after_.find(region.path, metric_);
      if (!was || !is || is->max < least || is->max == is->min) continue;
      const papiary::MetricChange most{region.path, metric_, was->max, is->max};
      if (most.relative() > threshold_)
        found_.push_back({Rule::slowest_rank, most,
                          " on rank " + std::to_string(is->max_at) + ", which has most"});
    }
  }

  // A new region at the top has no region around it that would grow. Work that has only moved
  // there, or got a new name, leaves the whole as it was.
  void check_new_regions(const papiary::Comparison& comparison) {
    const auto sum = &papiary::Statistic::sum;
    if (!(whole(after_, sum) > whole(before_, sum) * (1 + threshold_))) return;
    for (const Path& path : comparison.added()) {
      const auto value = after_.find(path, metric_);
      if (path.size() == 1 && value && value->sum > 0)
        found_.push_back({Rule::new_region, {path, metric_, 0, value->sum}});
    }
  }

  const papiary::Report& before_;
  const papiary::Report& after_;
  std::string metric_;
  double threshold_;
  std::vector<Regression> found_;
};

}  // namespace command
