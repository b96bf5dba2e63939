#pragma once

// What a report holds.

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/report_contents.hpp"

namespace papiary::detail {

inline Statistic single(double value, int at) noexcept { return {value, value, value, at, 1}; }

inline void merge(std::optional<Statistic>& into, const Statistic& other) noexcept {
  if (!into) {
    into = other;
    return;
  }
  if (other.max > into->max || (other.max == into->max && other.max_at < into->max_at)) {
    into->max = other.max;
    into->max_at = other.max_at;
  }
  into->sum += other.sum;
  if (other.min < into->min) into->min = other.min;
  into->contributors += other.contributors;
}

inline constexpr std::size_t calls_metric = 0;
inline constexpr std::size_t time_metric = 1;
inline constexpr std::size_t first_event_metric = 2;

// A region that is open for a whole run, and has what no other region of its thread has.
inline constexpr std::string_view backdrop_name = "(outside regions)";

inline std::vector<Metric> basic_metrics() {
  return {{.name = "calls"}, {.name = "time", .units = "s"}};
}

// What a rank's one time hides of its threads. Both are statistics over ranks.
struct ThreadSpread {
  std::optional<Statistic> time;       // Of all of a rank's threads together.
  std::optional<Statistic> imbalance;  // Among a rank's threads.

  bool operator==(const ThreadSpread&) const = default;
};

// Statistics over ranks. A process's own report keeps only the time.
struct Run {
  std::optional<Statistic> time;
  std::optional<Statistic> mpi_share;

  // Two reports of the same visits are equal, however much later the second was taken.
  bool operator==(const Run& /*other*/) const noexcept { return true; }
};

using Texts = std::map<std::string, std::string>;

struct ReportData {
  StatisticsOver over = StatisticsOver::threads;
  int participants = 0;
  std::vector<Metric> metrics = basic_metrics();
  std::vector<RegionResult> regions;
  std::vector<ThreadSpread> spreads;  // One for each region of a reduced report, or none.
  std::vector<std::optional<Statistic>> longest_visits;  // One for each region, or none.
  std::vector<Problem> problems;
  std::vector<std::string> notes;
  Run run;
  Texts facts;
  Texts labels;
  std::vector<std::string> derived;  // The names of the metrics that `derive` has added.
  std::vector<std::size_t> ends;     // The row after each region's last. `make_report` fills it.

  bool operator==(const ReportData&) const = default;
};

}  // namespace papiary::detail
