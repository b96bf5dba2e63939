#pragma once

#include "papiary/profile/csv.hpp"

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/output.hpp"
#include "papiary/profile/detail/output/utf8.hpp"

namespace papiary {
namespace detail::csv {

// An apostrophe keeps a spreadsheet from running text as a formula. Text that starts with one gets
// another, so that a reader can always take the first away.
inline std::string text(std::string_view raw) {
  const bool formula = trimmed(raw).find_first_of("=+-@") == 0;
  std::string quoted = formula || raw.find_first_of("'\t\r\n") == 0 ? "\"'" : "\"";
  for (const char c : valid_utf8(raw)) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

inline std::string path_part(std::string_view name) {
  std::string part;
  for (const char c : name) {
    if (c == '/' || c == '\\') part += '\\';
    part += c;
  }
  return part;
}

inline std::string number(std::optional<double> value) { return number_or("", value); }

inline std::string cells(std::initializer_list<std::string_view> values) {
  std::string row;
  for (const std::string_view value : values) (row += ',') += value;
  return row;
}

inline std::string metric_cells(const Metric& metric) {
  return cells({text(metric.units), text_of(metric.scope), boolean(metric.instant),
                metric.domain ? to_string(*metric.domain) : "", boolean(metric.multiplexed),
                number(metric.overhead), boolean(metric.overhead_subtracted)});
}

inline std::string statistic_cells(const std::optional<Statistic>& s) {
  if (!s) return ",,,,,,,0";
  return cells({number(s->sum), number(s->min), number(s->mean()), number(s->max),
                number(s->imbalance()), number(s->max_at), number(s->contributors)});
}

// The kinds of record that not every report has.
inline void write_extras(Output& out, const Report& report, std::string_view version,
                         std::string_view job) {
  const ReportData& data = data_of(report);
  std::string path;
  const auto write = [&](std::string_view record, std::string_view name,
                         const std::optional<Statistic>& statistic) {
    out.write({version, ",", record, ",", path, ",", text(name), statistic_cells(statistic), job,
               ",,,,,,,,,,,\r\n"});
  };
  const auto write_texts = [&](std::string_view record, const Texts& texts) {
    for (const auto& [name, value] : texts) {
      out.write({version, ",", record, ",,", text(name), ",,,,,,,", job, ",,,,,,,,,", text(value),
                 ",,\r\n"});
    }
  };
  write_texts("fact", data.facts);
  write_texts("label", data.labels);
  if (report.run_time()) write("run", "run_time", report.run_time());
  if (report.mpi_share()) write("run", "mpi_share", report.mpi_share());
  PathWalk walk{"/"};
  for (std::size_t row = 0; row < data.regions.size(); ++row) {
    path = text(walk.step(data.regions[row], path_part(data.regions[row].name)));
    if (!data.longest_visits.empty()) write("visit", "longest_visit", data.longest_visits[row]);
    if (data.spreads.empty()) continue;
    write("threads", "thread_time", data.spreads[row].time);
    write("threads", "thread_imbalance", data.spreads[row].imbalance);
  }
}

}  // namespace detail::csv

PAPIARY_DETAIL_INLINE void write_csv(std::ostream& stream, const Report& report,
                                     std::source_location where) {
  using namespace detail::csv;
  detail::Output out{stream, "write_csv", where};
  out.write(
      {"version,record,path,metric,sum,min,mean,max,imbalance,max_at,contributors,"
       "participants,over,open,units,scope,instant,domain,multiplexed,overhead,"
       "overhead_subtracted,message,first,count\r\n"});
  const std::string version = number(detail::report_format_version);
  const std::string job = cells({number(report.participants()), detail::text_of(report.over())});
  std::vector<std::string> records;
  std::vector<std::string> names;
  std::vector<std::string> traits;
  for (const Metric& metric : report.metrics()) {
    const bool derived = detail::is_derived(detail::data_of(report), records.size());
    records.emplace_back(derived ? ",derived," : ",value,");
    names.push_back(text(metric.name));
    traits.push_back(metric_cells(metric));
  }

  detail::PathWalk walk{"/"};
  for (const RegionResult& region : report.regions()) {
    const std::string path = text(walk.step(region, path_part(region.name)));
    for (std::size_t i = 0; i < names.size(); ++i) {
      out.write({version, records[i], path, ",", names[i], statistic_cells(region.statistics[i]),
                 job, ",", detail::boolean(region.open), traits[i], ",,,\r\n"});
    }
  }
  write_extras(out, report, version, job);
  const auto write_message = [&](std::string_view record, const std::string& last_cells) {
    out.write({version, ",", record, ",,,,,,,,,", job, ",,,,,,,,", last_cells, "\r\n"});
  };
  for (const Problem& problem : report.problems()) {
    write_message("problem",
                  cells({text(problem.message), number(problem.first), number(problem.count)}));
  }
  for (const std::string& note : report.notes()) write_message("note", cells({text(note), "", ""}));
  out.finish();
}

}  // namespace papiary
