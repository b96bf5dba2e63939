#pragma once

// The words around a table's numbers: what they leave out, and how they were measured.

#include <cstddef>
#include <string>
#include <vector>

#include "papiary/profile/detail/output/table_columns.hpp"

namespace papiary::detail::table {

inline std::string counted(const Report& report, int count) {
  return concat({decimal(count), " ", participant(report), count == 1 ? "" : "s"});
}

inline std::string heading(const Report& report) {
  std::string domains;
  std::vector<Domain> seen;
  for (const Metric& metric : report.metrics()) {
    if (!metric.domain || std::ranges::count(seen, *metric.domain) > 0) continue;
    domains += (seen.empty() ? ", counting domain " : " and ") + to_string(*metric.domain);
    seen.push_back(*metric.domain);
  }
  return "Profile of " + counted(report, report.participants()) + domains;
}

// What is missing from a region's row; empty if nothing is.
inline std::string gaps(const Report& report, const RegionResult& region) {
  std::string text = region.open ? "still open" : "";
  const auto contributors = [&](std::size_t metric) {
    return region.statistics[metric].value_or(Statistic{}).contributors;
  };
  const auto say = [&](std::string_view what, int some, int all) {
    text += concat({text.empty() ? "" : "; ", what, decimal(some), " of ", counted(report, all)});
  };
  // It is normal for a thread to stay out of a region, and worth a word for a rank.
  const bool ranks = report.over() == StatisticsOver::ranks;
  const int visitors = contributors(time_metric);
  if (ranks && visitors < report.participants()) say("", visitors, report.participants());
  for (std::size_t i = first_event_metric; i < report.metrics().size(); ++i) {
    const Metric& metric = report.metrics()[i];
    const bool from_each =
        metric.scope == EventScope::thread
            ? ranks || !metric.instant
            : ranks && metric.scope == EventScope::process && contributors(i) > 0;
    if (!from_each || contributors(i) >= visitors) continue;
    say(label(report, i) + ": ", contributors(i), ranks ? report.participants() : visitors);
  }
  return text;
}

// What an event's title does not say; empty if it says all.
inline std::string legend(const Report& report, std::size_t position) {
  const Metric& metric = report.metrics()[position];
  const std::string title = label(report, position);
  std::string text;
  const auto say = [&](bool applies, std::string_view what) {
    if (applies) text += concat({text.empty() ? "" : "; ", what});
  };
  const bool numbered = title != printable(without_prefixes(metric.name));
  say(numbered, printable(metric.name));
  say(numbered && metric.domain, "domain " + to_string(metric.domain.value_or(Domain{})));
  say(!metric.units.empty() && metric.units != "ns", "in " + printable(metric.units));
  say(metric.scope == EventScope::process, "belongs to the process, and counts once for each");
  say(metric.scope == EventScope::node, "belongs to the node, and counts once for each");
  say(metric.scope != EventScope::thread, "read in the visits of the profiler's own thread");
  say(metric.instant, "instantaneous, averaged over visits");
  say(metric.multiplexed, "multiplexed, so an estimate");
  return text.empty() ? text : title + ": " + text;
}

inline std::string overhead_remark(const Report& report) {
  std::string costs;
  bool subtracted = false;
  for (std::size_t i = time_metric; i < report.metrics().size(); ++i) {
    const Metric& metric = report.metrics()[i];
    if (!metric.overhead) continue;
    costs += concat({costs.empty() ? "" : ", ", i == time_metric ? "time" : label(report, i), " ",
                     readable(*metric.overhead, metric.units)});
    subtracted = subtracted || metric.overhead_subtracted;
  }
  if (costs.empty()) return costs;
  return concat({"An empty region reads ", costs, subtracted ? " (subtracted)" : " (included)"});
}

inline std::string problem_remark(const Report& report, const Problem& problem) {
  const std::string others =
      problem.count > 1 ? " and " + decimal(problem.count - 1) + " more" : "";
  return concat({"Problem on ", participant(report), " ", decimal(problem.first), others, ": ",
                 printable(problem.message)});
}

inline std::vector<std::string> footer(const Report& report) {
  std::vector<std::string> lines;
  for (std::size_t i = first_event_metric; i < report.metrics().size(); ++i) {
    lines.push_back(legend(report, i));
  }
  lines.push_back(overhead_remark(report));
  for (const std::string& note : report.notes()) lines.push_back(printable(note));
  for (const Problem& problem : report.problems()) lines.push_back(problem_remark(report, problem));
  std::erase(lines, "");
  return lines;
}

}  // namespace papiary::detail::table
