#pragma once

#include "papiary/profile/table.hpp"

#include <ostream>
#include <sstream>
#include <vector>

#include "papiary/profile/detail/output/flat_view.hpp"
#include "papiary/profile/detail/output/samples_view.hpp"
#include "papiary/profile/detail/output/tree_view.hpp"
#include "papiary/profile/detail/output/verdict.hpp"

namespace papiary {
namespace detail {

inline void write_regions(Output& out, const ReportData& data, const Shares& shares,
                          const TableOptions& options) {
  const RegionTree& tree = data.regions;
  if (tree.rows.empty()) return out.write({"No region was measured\n"});
  const Sheet sheet = options.flat ? flat_view(tree, shares, ratios_of(data), options.top)
                                   : TreeView{tree, shares, ratios_of(data), options.top}.sheet();
  write_sheet(out, sheet);
  if (sheet.left_out > 0) out.write({left_out_remark(sheet.left_out), "\n"});
}

inline void write_samples(Output& out, const ReportData& data, const Samples& samples,
                          const TableOptions& options) {
  constexpr std::size_t hottest = 10;
  const SamplesView view{data, samples,
                         options.functions ? SampleListing::all : SampleListing::summary};
  const Sheet functions =
      view.functions(options.top != 0 || options.functions ? options.top : hottest);
  write_paragraphs(out, {view.heading()});
  if (!functions.lines.empty()) write_sheet(out, functions);
  write_paragraphs(out, view.remarks(functions));
  const auto write_below = [&](const Sheet& sheet) {
    if (sheet.lines.empty()) return;
    out.write({"\n"});
    write_sheet(out, sheet);
  };
  if (options.functions) write_below(view.libraries());
  write_below(view.call_sites());
}

}  // namespace detail

PAPIARY_DETAIL_INLINE void detail::write_report_table(std::ostream& stream, const Report& report,
                                                      const TableOptions& options,
                                                      std::source_location where) {
  const ReportData& data = data_of(report);
  const RegionTree& tree = data.regions;
  const Shares shares{data};
  Output out{stream, "write_table", where};
  write_paragraphs(out, partial_remarks(data));
  write_paragraphs(out, {heading(tree), origin(data), efficiency_remark(data)});
  for (const std::string& sentence : verdict(data, shares))
    write_paragraphs(out, {"* " + sentence});
  write_paragraphs(out, {run_remark(data, shares), memory_remark(data), mpi_remark(report)});
  if (!options.functions) {
    out.write({"\n"});
    write_regions(out, data, shares, options);
  }
  if (data.samples) {
    out.write({"\n"});
    write_samples(out, data, *data.samples, options);
  } else if (options.functions) {
    out.write(
        {"\nNo function was sampled. Only `papiary run` samples, unless it has --sample off\n"});
  }

  std::vector<std::string> below;
  if (!options.functions) below = note_remarks(data);
  for (const std::string& problem : problem_remarks(data)) below.push_back(problem);
  if (!below.empty()) out.write({"\n"});
  write_paragraphs(out, below);
  out.finish();
}

PAPIARY_DETAIL_INLINE void write_table(std::ostream& stream, const Report& report,
                                       std::source_location where) {
  write_table(stream, report, TableOptions{}, where);
}

PAPIARY_DETAIL_INLINE std::ostream& operator<<(std::ostream& out, const Report& report) {
  std::ostringstream text;
  write_table(text, report);
  return out << text.str();
}

}  // namespace papiary
