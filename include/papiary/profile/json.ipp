#pragma once

#include "papiary/profile/json.hpp"

#include <cstddef>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include "papiary/profile/detail/output/output.hpp"
#include "papiary/profile/detail/output/utf8.hpp"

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

inline void write_metric(Output& out, const Metric& metric, bool derived) {
  // clang-format off
  out.write({R"({"name": )", text(metric.name),
             R"(, "units": )", text(metric.units),
             R"(, "scope": )", text(text_of(metric.scope)),
             R"(, "instant": )", boolean(metric.instant),
             R"(, "domain": )", metric.domain ? text(to_string(*metric.domain)) : "null",
             R"(, "multiplexed": )", boolean(metric.multiplexed),
             R"(, "overhead": )", number(metric.overhead),
             R"(, "overhead_subtracted": )", boolean(metric.overhead_subtracted),
             derived ? R"(, "derived": true})" : "}"});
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

inline void write_series(Output& out, const Series& series) {
  std::string counts;
  std::string sums;
  for (const Series::Bucket& bucket : series.buckets) {
    add_to_list(counts, ", ", number(bucket.count));
    add_to_list(sums, ", ", number(bucket.sum));
  }
  out.write({R"({"first": )", decimal(series.first), R"(, "width": )", decimal(series.width),
             R"(, "counts": [)", counts, R"(], "sums": [)", sums, "]}"});
}

// The members of a region that not every report has.
inline void write_extras(Output& out, const ReportData& data, std::size_t row) {
  for (std::size_t extra = 0; extra < extra_count; ++extra) {
    if (data.extras[extra].empty()) continue;
    out.write({", \"", extra_columns[extra].name, "\": "});
    write_statistic(out, data.extras[extra][row]);
  }
  for (std::size_t kind = 0; kind < series_count; ++kind) {
    const Series* const series = series_of(data, kind, row);
    if (series == nullptr) continue;
    out.write({", \"", series_kinds[kind].name, "\": "});
    write_series(out, *series);
  }
}

inline void write_run(Output& out, const Report& report) {
  const auto write_texts = [&](std::string_view key, const Texts& texts) {
    if (texts.empty()) return;
    out.write({",\n  \"", key, "\": {"});
    const char* separator = "";
    for (const auto& [name, value] : texts) {
      out.write({std::exchange(separator, ", "), text(name), ": ", text(value)});
    }
    out.write({"}"});
  };
  write_texts("facts", data_of(report).facts);
  write_texts("labels", data_of(report).labels);
  for (const auto& [name, member] : run_statistics) {
    const std::optional<Statistic> statistic = stated(data_of(report), member);
    if (!statistic) continue;
    out.write({",\n  \"", name, "\": "});
    write_statistic(out, statistic);
  }
}

}  // namespace detail::json

PAPIARY_DETAIL_INLINE void write_json(std::ostream& stream, const Report& report,
                                      std::source_location where) {
  using namespace detail::json;
  detail::Output out{stream, "write_json", where};
  out.write(
      {"{\n  \"format\": \"papiary\",\n  \"version\": ", number(detail::report_format_version),
       ",\n  \"over\": ", text(detail::text_of(report.over())),
       ",\n  \"participants\": ", number(report.participants())});
  write_run(out, report);
  const detail::ReportData& data = detail::data_of(report);
  std::size_t column = 0;
  write_array(out, "metrics", report.metrics(), [&](const Metric& metric) {
    write_metric(out, metric, detail::is_derived(data, column++));
  });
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
    write_extras(out, data, row++);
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
