#pragma once

#include "papiary/profile/table.hpp"

#include <ostream>
#include <sstream>
#include <vector>

#include "papiary/profile/detail/output/flat_view.hpp"
#include "papiary/profile/detail/output/tree_view.hpp"
#include "papiary/profile/detail/output/verdict.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE void detail::write_report_table(std::ostream& stream, const Report& report,
                                                      const TableOptions& options,
                                                      std::source_location where) {
  const ReportData& data = data_of(report);
  const RegionTree& tree = data.regions;
  const Shares shares{data};
  Output out{stream, "write_table", where};
  write_paragraphs(out, partial_remarks(data));
  const auto write = [&](std::vector<std::string> lines) {
    std::erase(lines, "");
    write_paragraphs(out, lines);
  };
  write({heading(tree), origin(data), efficiency_remark(data)});
  for (const std::string& sentence : verdict(data, shares)) write({"* " + sentence});
  write({run_remark(data, shares), memory_remark(data), mpi_remark(report)});
  out.write({"\n"});

  std::vector<std::string> below = note_remarks(data);
  for (const std::string& problem : problem_remarks(data)) below.push_back(problem);
  if (tree.rows.empty()) {
    out.write({"No region was measured\n"});
  } else {
    const Sheet sheet = options.flat ? flat_view(tree, shares, ratios_of(data), options.top)
                                     : TreeView{tree, shares, ratios_of(data), options.top}.sheet();
    write_sheet(out, sheet);
    if (sheet.left_out > 0) out.write({left_out_remark(sheet.left_out), "\n"});
  }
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
