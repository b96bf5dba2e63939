#pragma once

#include <algorithm>
#include <cmath>
#include <sstream>
#include <string>
#include <vector>

#include "papiary/profile/compare.hpp"
#include "papiary/profile/derive.hpp"
#include "papiary/profile/folded.hpp"
#include "papiary/profile/html.hpp"
#include "papiary/profile/json.hpp"
#include "papiary/profile/table.hpp"
#include "profile/sample.hpp"
#include "support/checks.hpp"

namespace papiary::test {

inline constexpr double unmeasured = NAN;

struct MadeUpRegion {
  std::string name;
  std::size_t depth;
  std::vector<double> values;  ///< Seconds, and then the events.
  RegionKind kind = RegionKind::work;
};

/// Of one thread, which visited each region once.
inline ReportContents made_up_data(const std::vector<std::string>& events,
                                   const std::vector<MadeUpRegion>& regions) {
  ReportContents data;
  data.participants = 1;
  for (const std::string& event : events) data.metrics.push_back({.name = event});
  for (const auto& [name, depth, values, kind] : regions) {
    data.regions.push_back({name, depth, false, {detail::single(1, 0)}, kind});
    for (const double value : values) {
      auto& statistic = data.regions.back().statistics.emplace_back();
      if (!std::isnan(value)) statistic = detail::single(value, 0);
    }
  }
  return data;
}

inline Report made_up(const std::vector<std::string>& events,
                      const std::vector<MadeUpRegion>& regions, double run = unmeasured) {
  ReportContents data = made_up_data(events, regions);
  if (!std::isnan(run)) data.run_time = detail::single(run, 0);
  return Report::from(std::move(data));
}

inline std::string shown(const Report& report, const TableOptions& options = {}) {
  std::ostringstream text;
  write_table(text, report, options);
  return text.str();
}

/// With one space for each run of them.
inline std::string squeezed(std::string text) {
  const auto both_spaces = [](char a, char b) { return a == ' ' && b == ' '; };
  text.erase(std::unique(text.begin(), text.end(), both_spaces), text.end());
  return text;
}

inline std::string page_of(const Report& report) {
  std::ostringstream text;
  write_html(text, report);
  return text.str();
}

inline std::string printed(const MetricChange& change) {
  std::ostringstream text;
  text << change;
  return text.str();
}

inline std::string json_of(const Report& report) {
  std::ostringstream text;
  write_json(text, report);
  return text.str();
}

/// The message of the error that `function` must throw.
template <class Function>
std::string refusal(Function function) {
  return std::string{thrown_by<Error>(function).message()};
}

}  // namespace papiary::test
