#pragma once

/// @file
/// A report as JSON.

#include <cstddef>
#include <optional>
#include <ostream>
#include <source_location>
#include <string>
#include <string_view>

#include "papiary/profile/detail/output/output.hpp"
#include "papiary/profile/detail/output/utf8.hpp"
#include "papiary/profile/report.hpp"

namespace papiary {
namespace detail::json {

inline std::string text(std::string_view raw) {
  std::string quoted = "\"";
  for (const char c : valid_utf8(raw)) {
    if (is_control(c)) {
      quoted += "\\u00" + hex_byte(c);
      continue;
    }
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += c;
  }
  return quoted + '"';
}

inline std::string number(std::optional<double> value) { return number_or("null", value); }

// A member of the top object that is an array, with one element on each line.
template <class Items, class WriteItem>
void write_array(Output& out, std::string_view key, const Items& items, WriteItem write_item) {
  out.write({",\n  \"", key, "\": ["});
  const char* separator = "\n    ";
  for (const auto& item : items) {
    out.write({std::exchange(separator, ",\n    ")});
    write_item(item);
  }
  out.write({items.empty() ? "]" : "\n  ]"});
}

inline void write_metric(Output& out, const Metric& metric) {
  // clang-format off
  out.write({R"({"name": )", text(metric.name),
             R"(, "units": )", text(metric.units),
             R"(, "scope": )", text(name_of(metric.scope)),
             R"(, "instant": )", boolean(metric.instant),
             R"(, "domain": )", metric.domain ? text(to_string(*metric.domain)) : "null",
             R"(, "multiplexed": )", boolean(metric.multiplexed),
             R"(, "overhead": )", number(metric.overhead),
             R"(, "overhead_subtracted": )", boolean(metric.overhead_subtracted), "}"});
  // clang-format on
}

inline void write_statistic(Output& out, const std::optional<Statistic>& statistic) {
  if (!statistic) return out.write({"null"});
  // clang-format off
  out.write({R"({"sum": )", number(statistic->sum),
             R"(, "min": )", number(statistic->min),
             R"(, "mean": )", number(statistic->mean()),
             R"(, "max": )", number(statistic->max),
             R"(, "imbalance": )", number(statistic->imbalance()),
             R"(, "max_at": )", number(statistic->max_at),
             R"(, "contributors": )", number(statistic->contributors), "}"});
  // clang-format on
}

inline void write_spread(Output& out, const Report& report, std::size_t row) {
  if (data_of(report).spreads.empty()) return;
  out.write({R"(, "thread_time": )"});
  write_statistic(out, data_of(report).spreads[row].time);
  out.write({R"(, "thread_imbalance": )"});
  write_statistic(out, data_of(report).spreads[row].imbalance);
}

}  // namespace detail::json

/// Writes the whole report as one JSON object; docs/formats.md describes it. Throws `Error` if the
/// stream fails.
inline void write_json(std::ostream& stream, const Report& report,
                       std::source_location where = std::source_location::current()) {
  using namespace detail::json;
  detail::Output out{stream, "write_json", where};
  out.write(
      {"{\n  \"format\": \"papiary\",\n  \"version\": ", number(detail::report_format_version),
       ",\n  \"over\": ", text(detail::name_of(report.over())),
       ",\n  \"participants\": ", number(report.participants())});
  write_array(out, "metrics", report.metrics(),
              [&](const Metric& metric) { write_metric(out, metric); });
  detail::PathWalk walk{", "};
  std::size_t row = 0;
  write_array(out, "regions", report.regions(), [&](const RegionResult& region) {
    out.write({R"({"path": [)", walk.step(region, text(region.name)), R"(], "open": )",
               detail::boolean(region.open), R"(, "statistics": [)"});
    const char* separator = "";
    for (const std::optional<Statistic>& statistic : region.statistics) {
      out.write({std::exchange(separator, ", ")});
      write_statistic(out, statistic);
    }
    out.write({"]"});
    write_spread(out, report, row++);
    out.write({"}"});
  });
  write_array(out, "problems", report.problems(), [&](const Problem& problem) {
    out.write({R"({"message": )", text(problem.message), R"(, "first": )", number(problem.first),
               R"(, "count": )", number(problem.count), "}"});
  });
  write_array(out, "notes", report.notes(),
              [&](const std::string& note) { out.write({text(note)}); });
  out.write({"\n}\n"});
  out.finish();
}

}  // namespace papiary
