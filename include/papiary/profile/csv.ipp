#pragma once

#include "papiary/profile/csv.hpp"

#include <algorithm>
#include <cstddef>
#include <initializer_list>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/output.hpp"
#include "papiary/profile/detail/output/utf8.hpp"
#include "papiary/profile/detail/report/series.hpp"
#include "papiary/profile/detail/report/shares.hpp"

namespace papiary {
namespace detail::csv {

// An apostrophe keeps a spreadsheet from running text as a formula. Text that starts with an
// apostrophe gets a second one, so that a reader can always take the first away.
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

// One row of the file. A member holds the text of its cells; that of several starts each with a
// comma.
struct Line {
  std::string_view record;
  std::string_view path{};
  std::string_view metric{};
  std::string_view statistic = ",,,,,,,";
  std::string_view open{};
  std::string_view traits = ",,,,,,,";
  std::string_view message = ",,,";
  std::string_view self{};
  std::string_view share{};
  std::string_view kind{};
  std::string_view side_by_side{};
};

class Writer {
 public:
  Writer(Output& out, const Report& report) : out_{out}, data_{data_of(report)} {}

  void write_values() const {
    std::vector<std::string> names;
    std::vector<std::string> traits;
    for (const Metric& metric : tree_.metrics) {
      names.push_back(text(metric.name));
      traits.push_back(metric_cells(metric));
    }
    const Shares shares{data_};
    for_each_path(tree_, [&](std::size_t row, std::string_view path) {
      for (std::size_t i = 0; i < names.size(); ++i) {
        write({.record = tree_.metrics[i].derived ? "derived" : "value",
               .path = path,
               .metric = names[i],
               .statistic = statistic_cells(statistic_of(tree_, row, i)),
               .open = boolean(tree_.rows[row].open),
               .traits = traits[i],
               .self = number(self_of(tree_, row, i)),
               .share = i == time_metric ? number(shares.of_row(tree_, row)) : "",
               .kind = text_of(tree_.rows[row].kind),
               .side_by_side = boolean(tree_.rows[row].side_by_side)});
      }
    });
  }

  void write_run() const {
    for (const auto& [name, value] : data_.facts) write_text("fact", text(name), value);
    for (const auto& [name, value] : data_.labels) write_text("label", text(name), value);
    for (const auto& [name, member] : run_statistics) {
      if (const auto statistic = shown_run_statistic(data_, member))
        write({"run", "", text(name), statistic_cells(statistic)});
    }
  }

  void write_extras() const {
    const std::vector<Extra> extras = stored_extras(tree_);
    for_each_path(tree_, [&](std::size_t row, std::string_view path) {
      for (const Extra extra : extras) {
        write({column_of(extra).csv_record, path, text(text_of(extra)),
               statistic_cells(stored_extra(tree_.rows[row], extra))});
      }
    });
  }

  void write_series(const SeriesKind& kind) const {
    for_each_path(tree_, [&](std::size_t row, std::string_view path) {
      if (const Series* const series = series_of(tree_.rows[row], kind.over))
        write_buckets(kind.name, path, "time", *series);
    });
  }

  void write_ranks() const {
    for (const auto& [name, series] : data_.by_rank) write_buckets("run_by_rank", "", name, series);
    for (const auto& [host, ranks] : data_.placement.nodes) {
      write({.record = "node",
             .metric = text(host),
             .message = cells({"", number(ranks.first), number(ranks.count)})});
    }
    for (const auto& [rank, binding] : data_.placement.bindings) {
      write({.record = "binding",
             .metric = text(binding.host),
             .message = cells({text(binding.cpus), number(rank), number(binding.threads)})});
    }
  }

  void write_samples(const SampledTree& kind, const RegionTree& tree) const {
    for_each_path(tree, [&](std::size_t row, std::string_view path) {
      for (std::size_t i = 0; i < tree.metrics.size(); ++i) {
        if (!tree.rows[row].statistics[i]) continue;
        write({.record = kind.name,
               .path = path,
               .metric = text(tree.metrics[i].name),
               .statistic = statistic_cells(tree.rows[row].statistics[i]),
               .traits = metric_cells(tree.metrics[i]),
               .kind = text_of(tree.rows[row].kind)});
      }
    });
  }

  void write_messages() const {
    for (const Caveat caveat : tree_.caveats) write({.record = "caveat", .kind = text_of(caveat)});
    for (const auto& [message, first, count, kind] : data_.problems) {
      write({.record = "problem",
             .message = cells({text(message), number(first), number(count)}),
             .kind = text_of(kind)});
    }
    for (const std::string& note : data_.notes) {
      write({.record = "note",
             .message = cells({text(note), "", ""}),
             .kind = std::ranges::count(data_.warnings, note) > 0 ? "warning" : ""});
    }
  }

 private:
  void write(const Line& line) const {
    out_.write(
        {version_,       ",",  line.record, ",",       line.path,   ",",          line.metric,
         line.statistic, job_, ",",         line.open, line.traits, line.message, ",",
         line.self,      ",",  line.share,  ",",       line.kind,   ",",          line.side_by_side,
         "\r\n"});
  }

  void write_text(std::string_view record, std::string_view name, std::string_view value) const {
    write({.record = record, .metric = name, .message = cells({text(value), "", ""})});
  }

  void write_buckets(std::string_view record, std::string_view path, std::string_view metric,
                     const Series& series) const {
    for (std::size_t i = 0; i < series.buckets.size(); ++i) {
      const Series::Bucket& bucket = series.buckets[i];
      write({.record = record,
             .path = path,
             .metric = text(metric),
             .statistic = cells(
                 {number(bucket.sum), "", number(bucket.mean()), "", "", "", number(bucket.count)}),
             .message = cells({"", decimal(series.start_of(i)), decimal(series.width)})});
    }
  }

  template <class Use>
  static void for_each_path(const RegionTree& tree, Use use) {
    PathWalk walk{"/"};
    for (std::size_t row = 0; const RegionResult& region : tree.rows) {
      use(row++, text(walk.step(region, path_part(region.name))));
    }
  }

  Output& out_;
  const ReportData& data_;
  const RegionTree& tree_ = data_.regions;
  std::string version_ = number(report_format_version);
  std::string job_ = cells({number(tree_.participants), text_of(tree_.over)});
};

}  // namespace detail::csv

PAPIARY_DETAIL_INLINE void write_csv(std::ostream& stream, const Report& report,
                                     std::source_location where) {
  detail::Output out{stream, "write_csv", where};
  out.write(
      {"version,record,path,metric,sum,min,mean,max,imbalance,max_at,contributors,"
       "participants,over,open,units,scope,instant,domain,multiplexed,overhead,"
       "overhead_subtracted,message,first,count,self,share,kind,side_by_side\r\n"});
  const detail::csv::Writer writer{out, report};
  writer.write_values();
  writer.write_run();
  writer.write_extras();
  for (const detail::SeriesKind& kind : detail::series_kinds) writer.write_series(kind);
  writer.write_ranks();
  if (const auto& samples = detail::data_of(report).samples) {
    for (const detail::SampledTree& kind : detail::sampled_trees)
      writer.write_samples(kind, *samples.*kind.member);
  }
  writer.write_messages();
  out.finish();
}

}  // namespace papiary
