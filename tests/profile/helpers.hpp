#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "papi/helpers.hpp"
#include "papiary/detail/clock.hpp"
#include "papiary/profile.hpp"

namespace papiary::test {

/// The statistic that the report must have.
inline Statistic found(const Report& report, const std::vector<std::string>& path, Name metric) {
  const std::optional<Statistic> statistic = report.find(path, metric);
  if (!statistic) throw std::logic_error{path.back() + " has no " + std::string{metric.text()}};
  return *statistic;
}

inline std::string problems_of(const Report& report) {
  std::string text;
  for (const Problem& problem : report.problems()) text += problem.message + '\n';
  return text;
}

inline std::string notes_of(const Report& report) {
  std::string text;
  for (const std::string& note : report.notes()) text += note + '\n';
  return text;
}

inline std::string table_of(const Report& report, const TableOptions& options = {}) {
  std::ostringstream text;
  write_table(text, report, options);
  return text.str();
}

inline std::string details_of(const Report& report) { return table_of(report, {.details = true}); }

/// Touches so many pages in one visit to a region of `outer`, a profiler or a region.
inline void visit(const auto& outer, Name name, long long pages = 0) {
  const Region region = outer.region(name);
  if (pages > 0) touch_pages(pages);
}

}  // namespace papiary::test
