#pragma once

// What a report holds.

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/report/extra_columns.hpp"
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

// The region that `profile_program` keeps open for the whole run. Regions entered meanwhile are
// listed beside it, so its row has only what they leave.
inline constexpr std::string_view outside_name = "(outside regions)";

// How the problem starts that a report lists in place of its share in MPI.
inline constexpr std::string_view mpi_time_is_missing = "the time in MPI is missing";

using Texts = std::map<std::string, std::string>;
using Statistics = std::vector<std::optional<Statistic>>;

struct ReportData : ReportContents {
  // For each of `extra_columns`: a statistic for each region, or none at all.
  std::vector<Statistics> extras = std::vector<Statistics>(extra_count);
  std::vector<std::string> derived;  // The names of the metrics that `derive` has added.
  std::vector<std::size_t> ends;     // The row after each region's last. `make_report` fills it.
};

}  // namespace papiary::detail
