#pragma once

/// @file
/// What has changed from one report to another.

#include <iosfwd>
#include <optional>
#include <source_location>
#include <string>
#include <vector>

#include "papiary/profile/detail/report/matching.hpp"
#include "papiary/profile/report.hpp"

namespace papiary {

class Comparison;

namespace detail {
const Matching& matching_of(const Comparison& comparison) noexcept;
}

/// One metric of one region, in two reports. A value is empty if it is missing, also for some
/// threads or ranks only. `<<` prints a change in words.
struct MetricChange {
  std::vector<std::string> path{};  ///< The region's.
  std::string metric{};             ///< The metric's name.
  std::optional<double> before{};   ///< In the earlier report.
  std::optional<double> after{};    ///< In the later one.
  /// In a regression of the largest value among the ranks, the rank that has it now.
  std::optional<int> rank{};

  /// The growth as a part of `before`: 0.05 for 5% more, and infinite from 0.
  [[nodiscard]] std::optional<double> relative() const noexcept;

  /// Equal when all members are.
  bool operator==(const MetricChange&) const = default;
};

/// Two reports, with their regions matched by path and their metrics by name and options.
class Comparison {
 public:
  /// One for each region and metric that both reports have, in the order of the later one.
  [[nodiscard]] std::vector<MetricChange> changes() const;

  /// The paths of the regions that only the later report has.
  [[nodiscard]] std::vector<std::vector<std::string>> added() const;

  /// The paths of the regions that only the earlier report has.
  [[nodiscard]] std::vector<std::vector<std::string>> removed() const;

  /// Where the metric got worse by more than `threshold`, as in 0.05 for 5%. That is where
  /// - a region's value grew, or for IPC and rates fell;
  /// - the largest value among the ranks grew, if the metric is a sum;
  /// - the sum over the top regions grew, and a region is new there. Its value was 0 before.
  ///
  /// The first two ignore a region that now has less than `least_share` of the metric's sum over
  /// all regions; for calls and averages, the first goes by the time. They also ignore growth by
  /// less than `least_share`, and than `threshold`, of the earlier sum, if the metric is a time or
  /// its sum has fallen. Time in MPI must grow by `threshold` of that sum. Small changes of top
  /// regions count if together they pass the threshold. The start-up of MPI is taken out of all
  /// times and counts. The metric may also be "longest_visit" or another name of `Report::find`.
  ///
  /// So that a gate never passes for lack of numbers, it throws `PapiError` if no region has the
  /// metric in both reports, and if one that is large enough has it in only one. It also throws for
  /// a report that is partial, or of a run that failed.
  [[nodiscard]] std::vector<MetricChange> regressions(Name metric, double threshold,
                                                      double least_share = 0.01) const;

 private:
  friend Comparison compare(const Report& before, const Report& after);
  friend const detail::Matching& detail::matching_of(const Comparison& comparison) noexcept;

  Comparison(const Report& before, const Report& after);

  detail::Matching both_;
};

/// Matches two reports, of which it keeps copies. Over ranks it compares the mean of the time, and
/// the sums of calls and events.
[[nodiscard]] Comparison compare(const Report& before, const Report& after);

/// Writes before, after and change for each region and metric, and then the regions that came or
/// went. The layout is for people and may change. Throws `Error` if the stream fails.
void write_table(std::ostream& stream, const Comparison& comparison,
                 std::source_location where = std::source_location::current());

namespace detail {

std::string in_words(const MetricChange& change);

template <>
inline std::string text_of(const MetricChange& value) {
  return in_words(value);
}

}  // namespace detail
}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/profile/compare.ipp"
#endif
