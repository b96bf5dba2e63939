#pragma once

/// @file
/// What has changed from one report to another.

#include <cstddef>
#include <optional>
#include <ostream>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/comparison_view.hpp"
#include "papiary/profile/detail/summary/matching.hpp"
#include "papiary/profile/detail/summary/shares.hpp"
#include "papiary/profile/report.hpp"

namespace papiary {

class Comparison;

/// One metric of one region, in two reports. A value is the one that the table shows, and is empty
/// if it is missing, also for some threads or ranks only.
struct MetricChange {
  std::vector<std::string> path{};  ///< The region's.
  std::string metric{};             ///< The metric's name.
  std::optional<double> before{};   ///< In the earlier report.
  std::optional<double> after{};    ///< In the later one.

  /// The growth as a part of `before`: 0.05 for 5% more, and infinite from 0.
  [[nodiscard]] std::optional<double> relative() const noexcept {
    return detail::relative_change(before, after);
  }

  /// Equal when all members are.
  bool operator==(const MetricChange&) const = default;
};

namespace detail {

inline const Matching& matching_of(const Comparison& comparison) noexcept;

// Makes `path`, which was that of the region before, the path of this one.
inline void step_to(std::vector<std::string>& path, const RegionResult& region) {
  path.resize(region.depth);
  path.push_back(region.name);
}

}  // namespace detail

/// Two reports, with their regions matched by path and their metrics by name and options.
class Comparison {
 public:
  /// One for each region and metric that both reports have, in the order of the later one.
  [[nodiscard]] std::vector<MetricChange> changes() const {
    std::vector<MetricChange> all;
    all.reserve(both_.regions.size() * both_.metrics.size());
    std::vector<std::string> path;
    for (const detail::Match& row : both_.regions) {
      detail::step_to(path, both_.after.regions()[row.after]);
      for (const detail::Match& metric : both_.metrics) all.push_back(change(path, row, metric));
    }
    return all;
  }

  /// The paths of the regions that only the later report has.
  [[nodiscard]] std::vector<std::vector<std::string>> added() const {
    return unmatched(both_.after, both_.kept_after);
  }

  /// The paths of the regions that only the earlier report has.
  [[nodiscard]] std::vector<std::vector<std::string>> removed() const {
    return unmatched(both_.before, both_.kept_before);
  }

  /// The regions in which the metric grew by more than `threshold`, as in 0.05 for 5%. It ignores a
  /// region that now has less than `least_share` of the metric's sum over all regions; for calls
  /// and averages, of the time.
  ///
  /// So that a gate never passes for lack of numbers, it throws `PapiError` if no region has the
  /// metric in both reports, and if one that is large enough has it in only one.
  [[nodiscard]] std::vector<MetricChange> regressions(Name metric, double threshold,
                                                      double least_share = 0.01) const {
    const detail::Site site{"Comparison::regressions", metric.where()};
    if (!(threshold >= 0) || !(least_share >= 0) || least_share > 1) {
      site.fail(PapiErrc::invalid_argument,
                {"the threshold must be 0 or more, and the least share from 0 to 1"});
    }
    const detail::Match column = matched_metric(site, metric.text());
    const detail::ReportData& data = detail::data_of(both_.after);
    const bool adds_up =
        column.after != detail::calls_metric && !data.metrics[column.after].instant;
    const detail::Charges times{data, detail::time_metric};
    const detail::Charges amounts{data, column.after};

    std::vector<MetricChange> grown;
    std::vector<std::string> path;
    bool compared = false;
    for (const detail::Match& row : both_.regions) {
      detail::step_to(path, data.regions[row.after]);
      const MetricChange one = change(path, row, column);
      const std::optional<double> growth = one.relative();
      compared = compared || growth;
      const detail::Charges& sizes = adds_up && one.after ? amounts : times;
      if (sizes.of[row.after] < least_share * sizes.sum) continue;
      if (one.before.has_value() != one.after.has_value()) {
        site.fail(PapiErrc::no_event,
                  {"the region \"", path.back(), "\" lacks ", one.metric, " in the ",
                   one.before ? "later" : "earlier", " report; see that report's problems"});
      }
      if (growth.value_or(0) > threshold) grown.push_back(one);
    }
    if (compared) return grown;
    site.fail(PapiErrc::no_event, {"no region has ", metric.text(), " in both reports"});
  }

 private:
  friend Comparison compare(const Report& before, const Report& after);
  friend const detail::Matching& detail::matching_of(const Comparison& comparison) noexcept;

  Comparison(const Report& before, const Report& after) : both_{before, after} {}

  [[nodiscard]] MetricChange change(const std::vector<std::string>& path, detail::Match row,
                                    detail::Match metric) const {
    return {path, both_.after.metrics()[metric.after].name,
            detail::comparable_value(both_.before, row.before, metric.before),
            detail::comparable_value(both_.after, row.after, metric.after)};
  }

  [[nodiscard]] detail::Match matched_metric(const detail::Site& site,
                                             std::string_view name) const {
    const auto later = detail::metric_position(site, both_.after.metrics(), name);
    for (const detail::Match& metric : both_.metrics) {
      if (metric.after == later) return metric;
    }
    if (later && detail::metric_position(site, both_.before.metrics(), name)) {
      site.fail(PapiErrc::conflict, {"the reports measured ", name,
                                     " with different options, such as the domain or "
                                     "subtract_overhead"});
    }
    std::string common;
    for (const detail::Match& metric : both_.metrics) {
      detail::add_to_list(common, ", ", both_.after.metrics()[metric.after].name);
    }
    site.fail(PapiErrc::no_event, {"the ", later ? "earlier" : "later", " report has no metric \"",
                                   name, "\". Both have ", common});
  }

  static std::vector<std::vector<std::string>> unmatched(const Report& report,
                                                         const std::vector<bool>& kept) {
    std::vector<std::vector<std::string>> paths;
    std::vector<std::string> path;
    for (std::size_t row = 0; row < kept.size(); ++row) {
      detail::step_to(path, report.regions()[row]);
      if (!kept[row]) paths.push_back(path);
    }
    return paths;
  }

  detail::Matching both_;
};

inline const detail::Matching& detail::matching_of(const Comparison& comparison) noexcept {
  return comparison.both_;
}

/// Matches two reports, of which it keeps copies.
[[nodiscard]] inline Comparison compare(const Report& before, const Report& after) {
  return {before, after};
}

/// Writes before, after and change for each region and metric, and then the regions that came or
/// went. The layout is for people and may change. Throws `Error` if the stream fails.
inline void write_table(std::ostream& stream, const Comparison& comparison,
                        std::source_location where = std::source_location::current()) {
  const detail::Matching& both = detail::matching_of(comparison);
  const detail::ReportData& before = detail::data_of(both.before);
  const detail::ReportData& after = detail::data_of(both.after);
  detail::Output out{stream, "write_table", where};
  write_paragraphs(out, {side_heading("Before", before), side_heading("After", after)});
  out.write({"\n"});
  if (both.regions.empty()) {
    out.write({"No region is in both reports\n"});
  } else {
    write_sheet(out, comparison_view(both));
  }
  write_unmatched(out, "Added", after, both.kept_after);
  write_unmatched(out, "Removed", before, both.kept_before);
  const std::vector<std::string> remarks = comparison_remarks(both);
  if (!remarks.empty()) out.write({"\n"});
  write_paragraphs(out, remarks);
  out.finish();
}

}  // namespace papiary
