#pragma once

#include "papiary/profile/html.hpp"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/calls_view.hpp"
#include "papiary/profile/detail/output/flame_graph.hpp"
#include "papiary/profile/detail/output/flat_view.hpp"
#include "papiary/profile/detail/output/rank_bars.hpp"
#include "papiary/profile/detail/output/remarks.hpp"
#include "papiary/profile/detail/output/sheet.hpp"
#include "papiary/profile/detail/output/strips.hpp"
#include "papiary/profile/detail/output/tree_view.hpp"
#include "papiary/profile/detail/output/verdict.hpp"

namespace papiary {
namespace detail::html {

inline void write_list(Output& out, std::string_view title, std::string_view style,
                       const std::vector<std::string>& items) {
  if (items.empty()) return;
  out.write({"<h2>", title, "</h2>\n<ul class=\"", style, "\">\n"});
  for (const std::string& item : items) out.write({"<li>", text(item), "</li>\n"});
  out.write({"</ul>\n"});
}

inline void write_verdict(Output& out, const Verdict& verdict) {
  if (verdict.findings.empty() && verdict.remark.empty()) return;
  out.write({"<div class=\"verdict\">"});
  if (!verdict.findings.empty()) out.write({"<ol>\n"});
  for (const std::string& finding : verdict.findings) out.write({"<li>", text(finding), "</li>\n"});
  if (!verdict.findings.empty()) out.write({"</ol>"});
  if (!verdict.remark.empty()) out.write({"<p>", text(verdict.remark), "</p>"});
  out.write({"</div>\n"});
}

inline void write_run(Output& out, const ReportData& data, const Shares& shares) {
  const std::string_view program = fact_of(data, "program");
  const std::string title =
      text((program.empty() ? "" : printable(program) + ": ") + heading(data));
  out.write({"<title>", title, "</title>\n<h1>", title, "</h1>\n"});
  if (const std::string from = origin(data); !from.empty())
    out.write({"<p class=\"notes\">", text(from + modes_of_events(data.regions)), "</p>\n"});
  const auto warn_of = [&](const std::vector<std::string>& remarks) {
    for (const std::string& remark : remarks)
      out.write({"<p class=\"problems\">", text(remark), "</p>\n"});
  };
  warn_of(partial_remarks(data));
  warn_of(warning_remarks(data, shares));
  const Verdict verdict{data, shares};
  write_verdict(out, verdict);
  write_rank_bars(out, data);
  out.write({"<dl class=\"figures\">\n"});
  for (const Figure& figure : figures_of(data, Detail::summary))
    out.write({"<dt>", figure.label, "</dt><dd>", text(figure.text), "</dd>\n"});
  out.write({"</dl>\n"});
  if (!verdict.not_measured.empty())
    out.write({"<p class=\"notes\">", text(verdict.not_measured), "</p>\n"});
  write_list(out, "Problems", "problems", gap_remarks(data));
}

inline void write_facts(Output& out, const ReportData& data) {
  const auto write = [&](std::string_view name, std::string_view value) {
    out.write(
        {"<div><dt>", text(printable(name)), "</dt><dd>", text(printable(value)), "</dd></div>\n"});
  };
  out.write({"<h2>The run</h2>\n<dl>\n"});
  for (const auto& [name, value] : data.labels) write(name, value);
  for (const auto& [name, value] : data.facts) {
    if (name != fact::partial && !name.starts_with(fact::position)) write(name, value);
  }
  if (!data.placement.nodes.empty()) {
    write("nodes", nodes_figure(data.placement));
    write("binding", binding_figure(data.placement));
  }
  out.write({"</dl>\n"});
}

inline void write_with_bars(Output& out, const Sheet& sheet) {
  const Rows rows{out, sheet};
  for (std::size_t line = 0; line < sheet.lines.size(); ++line) {
    rows.write(line, bar(0, sheet.lines[line].share));
  }
  rows.finish();
}

inline void write_hot_list(Output& out, const ReportData& data, const Shares& shares) {
  out.write({"<h2>Hot regions <small>by self time, joined by name</small></h2>\n"});
  write_with_bars(out, flat_view(data.regions, shares, ratios_of(data), 15));
}

inline void write_calls(Output& out, const ReportData& data, const Shares& shares) {
  const Sheet calls = calls_view(data, shares);
  if (calls.lines.empty()) return;
  out.write({"<h2>MPI calls <small>joined by name</small></h2>\n"});
  write_with_bars(out, calls);
}

inline void write_samples(Output& out, const ReportData& data, const Samples& samples) {
  constexpr std::size_t hottest = 25;
  const SamplesView view{data, samples, Detail::all};
  const Sheet functions = view.functions(hottest);
  out.write({"<h2>", text(view.heading()), "</h2>\n"});
  if (view.is_supported()) {
    const Shares shares{samples.stacks, single(view.whole(), 0)};
    FlameGraph{StackBoxes{samples.stacks, shares, view.names()}}.write(out);
  }
  const auto write = [&](std::string_view title, const Sheet& sheet) {
    if (sheet.lines.empty()) return;
    out.write({"<h2>", title, "</h2>\n"});
    write_with_bars(out, sheet);
  };
  write("Functions <small>by their own share</small>", functions);
  for (const std::string& remark : view.remarks(functions)) {
    if (!remark.empty()) out.write({"<p class=\"notes\">", text(remark), "</p>\n"});
  }
  write("Libraries", view.libraries());
  write("Callers of MPI", view.call_sites());
}

// The regions whose time differs most between ranks or threads.
struct SpreadView {
  SpreadView(const RegionTree& tree, std::size_t top) {
    sheet.name_title = name_title_of(tree);
    std::vector<double> ranges(tree.rows.size(), -1);
    for (std::size_t row = 0; row < ranges.size(); ++row) {
      const std::optional<Statistic> time = load_of(tree, row);
      if (time && time->contributors > 1 && time->max >= time->min)
        ranges[row] = time->max - time->min;
    }
    for (const std::size_t row : ranked(ranges, top)) {
      if (ranges[row] < 0) break;
      std::string path = path_of(tree, row, " / ");
      if (!is_reduced(tree) && team_cpu_of(tree, row)) path += " (CPU time)";
      sheet.lines.push_back({path, 0, gaps(tree, row)});
      rows.push_back(row);
      times.push_back(load_of(tree, row).value_or(Statistic{}));
    }
    sheet.add({"time", "least"}, [&](std::size_t line) { return readable(times[line].min, "s"); });
    sheet.add({"", "mean"}, [&](std::size_t line) { return readable(times[line].mean(), "s"); });
    sheet.add({"", "most"}, [&](std::size_t line) { return readable(times[line].max, "s"); });
    sheet.add({"imbalance", "max/mean"},
              [&](std::size_t line) { return fixed(times[line].imbalance(), 2); });
    sheet.add({"most on", ""},
              [&](std::size_t line) { return participant(tree, times[line].max_at); });
  }

  Sheet sheet;
  std::vector<std::size_t> rows;  // These two by line.
  std::vector<Statistic> times;
};

inline void write_spread(Output& out, const RegionTree& tree) {
  const SpreadView view{tree, 10};
  if (view.times.empty()) return;
  const auto by_rank = [&](std::size_t row) {
    return series_of(tree.rows[row], SeriesOver::ranks);
  };
  const bool has_strips = std::ranges::all_of(view.rows, by_rank);
  out.write({"<h2>Spread over ", text_of(tree.over), " <small>",
             has_strips ? "the time of each, from rank 0 up"
                        : "from least to most, with a mark at the mean",
             "</small></h2>\n"});
  double most = 1e-9;
  for (const Statistic& time : view.times) most = std::max(most, time.max);
  const Rows rows{out, view.sheet, has_strips ? Drawing::strips : Drawing::bars};
  for (std::size_t line = 0; line < view.times.size(); ++line) {
    const Statistic& time = view.times[line];
    rows.write(line, has_strips ? strip(*by_rank(view.rows[line]), tree.participants, "rank", 0)
                                : concat({bar(time.min / most, time.max / most),
                                          R"(<b class="mark" style="left:)",
                                          length(time.mean() / most), "\"></b>"}));
  }
  rows.finish();
}

inline std::size_t count_children(const RegionTree& tree, std::size_t row) {
  std::size_t count = 0;
  for (std::size_t child = row + 1; child < tree.ends[row]; child = tree.ends[child]) ++count;
  return count;
}

// In a large tree, a region starts folded if it is small or has many children. Browsers nest only a
// few hundred elements, so the deepest regions do not fold.
inline void write_tree(Output& out, const ReportData& data, const Shares& shares) {
  constexpr std::size_t deepest_fold = 100;
  constexpr std::size_t many = 100;
  out.write({"<h2>", has_marks(data.regions) ? "All regions" : "All parts of the run",
             " <small>click one to fold or unfold it</small></h2>\n"});
  const RegionTree& tree = data.regions;
  const Sheet sheet = TreeView{data, shares, Detail::all, 0}.sheet();
  const Rows rows{out, sheet};
  std::size_t folds = 0;
  for (std::size_t row = 0; row < sheet.lines.size(); ++row) {
    const Sheet::Line& line = sheet.lines[row];
    for (; folds > line.depth; --folds) out.write({"</details>"});
    const std::size_t children = row < tree.rows.size() ? count_children(tree, row) : 0;
    const bool folding = children > 0 && line.depth < deepest_fold;
    if (folding) {
      const bool open = sheet.lines.size() <= many || (line.share >= 0.02 && children <= many);
      out.write({open ? "<details open>" : "<details>"});
      ++folds;
    }
    rows.write(row, bar(0, line.share), folding ? "summary" : "div",
               concat({" id=\"r", std::to_string(row), "\""}));
  }
  for (; folds > 0; --folds) out.write({"</details>"});
  rows.finish();
}

}  // namespace detail::html

PAPIARY_DETAIL_INLINE void write_html(std::ostream& stream, const Report& report,
                                      std::source_location where) {
  using namespace detail::html;
  const detail::ReportData& data = detail::data_of(report);
  const detail::Shares shares{data};
  detail::Output out{stream, "write_html", where};
  out.write({head});
  write_run(out, data, shares);
  if (data.samples) write_samples(out, data, *data.samples);
  if (data.regions.rows.empty()) {
    out.write({"<p>No region was measured</p>\n"});
  } else {
    if (has_marks(data.regions)) {
      out.write({"<h2>Flame graph <small>click a region to find it in the tree</small></h2>\n"});
      FlameGraph{RegionBoxes{data.regions, shares}}.write(out);
      write_hot_list(out, data, shares);
    }
    write_calls(out, data, shares);
    write_spread(out, data.regions);
    write_time_over_visits(out, data, shares);
    write_tree(out, data, shares);
  }
  write_facts(out, data);
  write_list(out, "Notes", "notes", note_remarks(data));
  out.write({"</html>\n"});
  out.finish();
}

}  // namespace papiary
