#pragma once

#include "papiary/profile/html.hpp"

#include <cstddef>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/calls_view.hpp"
#include "papiary/profile/detail/output/flame_graph.hpp"
#include "papiary/profile/detail/output/flat_view.hpp"
#include "papiary/profile/detail/output/region_plots.hpp"
#include "papiary/profile/detail/output/remarks.hpp"
#include "papiary/profile/detail/output/sheet.hpp"
#include "papiary/profile/detail/output/time_plot.hpp"
#include "papiary/profile/detail/output/tree_view.hpp"
#include "papiary/profile/detail/output/verdict.hpp"

namespace papiary {
namespace detail::html {

inline void write_verdict(Output& out, const Verdict& verdict) {
  if (verdict.findings.empty() && verdict.remark.empty()) return;
  out.write({"<div class=\"verdict\">"});
  if (!verdict.findings.empty()) out.write({"<ol>\n"});
  for (const std::string& finding : verdict.findings) out.write({"<li>", text(finding), "</li>\n"});
  if (!verdict.findings.empty()) out.write({"</ol>"});
  if (!verdict.remark.empty()) out.write({"<p>", text(verdict.remark), "</p>"});
  out.write({"</div>\n"});
}

inline void write_run(Output& out, const ReportData& data, const Shares& shares,
                      const Verdict& verdict) {
  const std::string_view program = fact_of(data, "program");
  const std::string title =
      text((program.empty() ? "" : printable(program) + ": ") + heading(data));
  out.write({"<title>", title, "</title>\n<h1>", title, "</h1>\n"});
  if (const std::string from = origin(data); !from.empty())
    write_note(out, from + modes_of_events(data.regions));
  write_warnings(out, partial_remarks(data));
  write_warnings(out, warning_remarks(data, shares));
  write_verdict(out, verdict);
  const std::string plot = time_figure(data).empty() ? "" : time_plot(data);
  out.write({plot.empty() ? "" : "<h2>Where the time went</h2>\n", "<div class=\"beside\">", plot,
             "<dl class=\"figures\">\n"});
  for (const Figure& figure : figures_of(data, Detail::summary))
    out.write({"<dt>", figure.label, "</dt><dd>", text(figure.text), "</dd>\n"});
  out.write({"</dl></div>\n"});
  write_note(out, verdict.not_measured);
  write_list(out, "Problems", "problems", minor_problem_remarks(data));
}

inline void write_facts(Output& out, const ReportData& data) {
  const auto write = [&](std::string_view name, std::string_view value) {
    out.write(
        {"<div><dt>", text(printable(name)), "</dt><dd>", text(printable(value)), "</dd></div>\n"});
  };
  if (data.labels.empty() && data.facts.empty() && data.placement.nodes.empty()) return;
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

inline void write_hot_list(Output& out, const ReportData& data, const Shares& shares) {
  out.write({"<h2>Hot regions <small>by self time, joined by name</small></h2>\n"});
  Table{out, flat_view(data.regions, shares, ratios_of(data), 15), {"self share"}}.write();
}

inline void write_calls(Output& out, const ReportData& data, const Shares& shares) {
  const Sheet calls = calls_view(data, shares);
  if (calls.lines.empty()) return;
  out.write({"<h2>MPI calls <small>joined by name</small></h2>\n"});
  Table{out, calls, {"share"}}.write();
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
  const auto write = [&](std::string_view title, const Sheet& sheet,
                         std::string_view bars = "share") {
    if (sheet.lines.empty()) return;
    out.write({"<h2>", title, "</h2>\n"});
    Table{out, sheet, {bars}}.write();
  };
  write("Functions <small>by their own share</small>", functions);
  for (const std::string& remark : view.remarks(functions)) write_note(out, remark);
  write("Libraries", view.libraries());
  write("Callers of MPI", view.call_sites(), "share of all");
}

inline void write_tree(Output& out, const ReportData& data, const Shares& shares) {
  out.write({"<h2 id=\"tree\">", has_marks(data.regions) ? "All regions" : "All parts of the run",
             " <small class=\"on-screen\">+ and &minus; unfold and fold</small></h2>\n"});
  Table{out, TreeView{data, shares, Detail::all, 0}.sheet(), {"share"}, Folding::by_depth}.write();
}

}  // namespace detail::html

PAPIARY_DETAIL_INLINE void write_html(std::ostream& stream, const Report& report,
                                      std::source_location where) {
  using namespace detail::html;
  const detail::ReportData& data = detail::data_of(report);
  const detail::Shares shares{data};
  detail::Output out{stream, "write_html", where};
  out.write({head});
  const detail::Verdict verdict{data, shares};
  write_run(out, data, shares, verdict);
  if (data.samples) write_samples(out, data, *data.samples);
  if (data.regions.rows.empty()) {
    out.write({"<p>No region was measured</p>\n"});
  } else {
    if (has_marks(data.regions)) {
      out.write(
          {"<h2>Flame graph <small class=\"on-screen\">click a region to find it in "
           "<a href=\"#tree\">the tree</a></small></h2>\n"});
      FlameGraph{RegionBoxes{data.regions, shares}}.write(out);
      write_hot_list(out, data, shares);
    }
    write_calls(out, data, shares);
    const RegionPlots plots{out, data, shares, verdict.regions};
    plots.write_spread();
    plots.write_over_time();
    write_tree(out, data, shares);
  }
  write_facts(out, data);
  write_list(out, "Notes", "notes", note_remarks(data));
  out.write({"</html>\n"});
  out.finish();
}

}  // namespace papiary
