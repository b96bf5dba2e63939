#pragma once

/// @file
/// A report as a table, for people.

#include <cstddef>
#include <ostream>
#include <source_location>
#include <sstream>
#include <string>
#include <vector>

#include "papiary/profile/detail/output/flat_view.hpp"
#include "papiary/profile/detail/output/tree_view.hpp"
#include "papiary/profile/report.hpp"

namespace papiary {

/// What `write_table` shows of a report.
struct TableOptions {
  bool flat = false;    ///< Join the regions by name, and rank them by self time.
  std::size_t top = 0;  ///< Show only so many regions, those with the largest shares; 0 for all.
};

/// Writes a line for each region, and then every note and problem. The layout is for people and may
/// change. Throws `Error` if the stream fails.
template <class = void>  // So that `{}` is not ambiguous.
void write_table(std::ostream& stream, const Report& report, const TableOptions& options,
                 std::source_location where = std::source_location::current()) {
  const detail::ReportData& data = detail::data_of(report);
  const detail::Shares shares{data};
  detail::Output out{stream, "write_table", where};
  std::vector<std::string> above{heading(data), origin(data), run_remark(data, shares),
                                 detail::mpi_remark(report)};
  std::erase(above, "");
  write_paragraphs(out, above);
  out.write({"\n"});

  std::vector<std::string> below = note_remarks(data);
  for (const std::string& problem : problem_remarks(data)) below.push_back(problem);
  if (data.regions.empty()) {
    out.write({"No region was measured\n"});
  } else {
    const detail::Sheet sheet = options.flat ? flat_view(data, shares, options.top)
                                             : detail::TreeView{data, shares, options.top}.sheet();
    write_sheet(out, sheet);
    if (sheet.left_out > 0) out.write({detail::left_out_remark(sheet.left_out), "\n"});
  }
  if (!below.empty()) out.write({"\n"});
  write_paragraphs(out, below);
  out.finish();
}

/// The same, as a tree of all regions.
inline void write_table(std::ostream& stream, const Report& report,
                        std::source_location where = std::source_location::current()) {
  write_table(stream, report, TableOptions{}, where);
}

namespace detail {

// As `Printed`, which cannot serve: a program may have asked it about `Report` before this header.
struct PrintedReport {
  PrintedReport(const Report& given) noexcept : report{given} {}

  const Report& report;
};

}  // namespace detail

/// Prints a `Report` as `write_table` does. A failure shows in the stream's state.
template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const detail::PrintedReport& printed) {
  std::ostringstream table;
  write_table(table, printed.report);
  return out << table.str().c_str();
}

}  // namespace papiary
