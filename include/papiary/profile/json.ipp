#pragma once

#include "papiary/profile/json.hpp"

#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/detail/output/output.hpp"
#include "papiary/profile/detail/output/utf8.hpp"
#include "papiary/profile/detail/report/series.hpp"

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

// A further member that is an array, with one element on each line.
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
             R"(, "scope": )", text(text_of(metric.scope)),
             R"(, "instant": )", boolean(metric.instant),
             R"(, "domain": )", metric.domain ? text(to_string(*metric.domain)) : "null",
             R"(, "multiplexed": )", boolean(metric.multiplexed),
             R"(, "overhead": )", number(metric.overhead),
             R"(, "overhead_subtracted": )", boolean(metric.overhead_subtracted),
             metric.derived ? R"(, "derived": true})" : "}"});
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

// Every region has a member for each of `extras`.
inline void write_region(Output& out, std::string_view path, const RegionResult& region,
                         const std::vector<Extra>& extras) {
  out.write({R"({"path": [)", path, R"(], "kind": )", text(text_of(region.kind)), R"(, "open": )",
             boolean(region.open), region.side_by_side ? R"(, "side_by_side": true)" : "",
             R"(, "statistics": [)"});
  const char* separator = "";
  for (const std::optional<Statistic>& statistic : region.statistics) {
    out.write({std::exchange(separator, ", ")});
    write_statistic(out, statistic);
  }
  out.write({"]"});
  for (const Extra extra : extras) {
    out.write({", \"", text_of(extra), "\": "});
    write_statistic(out, stored_extra(region, extra));
  }
  for (const auto& [over, series] : region.series) {
    out.write({", \"", kind_of(over).name, "\": "});
    write_series(out, series);
  }
  out.write({"}"});
}

inline void write_tree(Output& out, const RegionTree& tree, std::string_view key_of_rows) {
  write_array(out, "metrics", tree.metrics,
              [&](const Metric& metric) { write_metric(out, metric); });
  const std::vector<Extra> extras = stored_extras(tree);
  PathWalk walk{", "};
  write_array(out, key_of_rows, tree.rows, [&](const RegionResult& region) {
    write_region(out, walk.step(region, text(region.name)), region, extras);
  });
}

inline void write_samples(Output& out, const Samples& samples) {
  for (const SampledTree& kind : sampled_trees) {
    const RegionTree& tree = samples.*kind.member;
    out.write({",\n  \"", kind.name, R"(": {"participants": )", number(tree.participants)});
    write_tree(out, tree, "rows");
    out.write({"}"});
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
    const std::optional<Statistic> statistic = shown_run_statistic(data_of(report), member);
    if (!statistic) continue;
    out.write({",\n  \"", name, "\": "});
    write_statistic(out, statistic);
  }
  for (const auto& [name, series] : data_of(report).by_rank) {
    out.write({",\n  \"", name, "_by_rank\": "});
    write_series(out, series);
  }
}

inline void write_placement(Output& out, const Placement& placement) {
  if (placement.nodes.empty()) return;
  write_array(out, "nodes", placement.nodes, [&](const auto& node) {
    out.write({R"({"host": )", text(node.first), R"(, "first": )", number(node.second.first),
               R"(, "count": )", number(node.second.count), "}"});
  });
  write_array(out, "bindings", placement.bindings, [&](const auto& rank) {
    const Binding& binding = rank.second;
    out.write({R"({"rank": )", number(rank.first), R"(, "host": )", text(binding.host),
               R"(, "cpus": )", text(binding.cpus), R"(, "threads": )", number(binding.threads),
               "}"});
  });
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
  write_placement(out, detail::data_of(report).placement);
  const detail::RegionTree& tree = detail::regions_of(report);
  write_tree(out, tree, "regions");
  if (const auto& samples = detail::data_of(report).samples) write_samples(out, *samples);
  write_array(out, "problems", report.problems(), [&](const Problem& problem) {
    out.write({R"({"message": )", text(problem.message), R"(, "kind": )",
               text(detail::text_of(problem.kind)), R"(, "first": )", number(problem.first),
               R"(, "count": )", number(problem.count), "}"});
  });
  if (!tree.caveats.empty()) {
    write_array(out, "caveats", tree.caveats,
                [&](Caveat caveat) { out.write({text(detail::text_of(caveat))}); });
  }
  const auto write_note = [&](const std::string& note) { out.write({text(note)}); };
  if (const auto& warnings = detail::data_of(report).warnings; !warnings.empty())
    write_array(out, "warnings", warnings, write_note);
  write_array(out, "notes", report.notes(), write_note);
  out.write({"\n}\n"});
  out.finish();
}

}  // namespace papiary
