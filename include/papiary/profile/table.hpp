#pragma once

/// @file
/// A report as a table, for people.

#include <algorithm>
#include <cstddef>
#include <ostream>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/table_columns.hpp"
#include "papiary/profile/detail/output/table_remarks.hpp"
#include "papiary/profile/report.hpp"

namespace papiary {
namespace detail::table {

inline constexpr std::size_t page_width = 100;

// Two spaces a level. Deeper than fits, the level is written as a number.
inline std::string indent_of(const RegionResult& region) {
  constexpr std::size_t deepest = 12;
  std::string indent(2 * std::min(region.depth, deepest), ' ');
  if (region.depth > deepest) indent += "(" + std::to_string(region.depth + 1) + ") ";
  return indent;
}

inline void write_wrapped(Output& out, const std::string& indent, std::string_view text) {
  const std::string hanging(indent.size() + 2, ' ');
  const std::string* margin = &indent;
  for (const std::string_view line : wrapped(text, page_width - hanging.size())) {
    out.write({*std::exchange(margin, &hanging), line, "\n"});
  }
}

class Layout {
 public:
  explicit Layout(const Report& report) : columns_{columns_of(report)} {
    std::size_t numbers = 0;
    for (const Column& column : columns_) {
      std::size_t width = std::max(width_of(column.title), width_of(column.subtitle));
      for (const RegionResult& region : report.regions()) {
        width = std::max(width, column.cell(region).size());
      }
      widths_.push_back(width);
      numbers += gap + width;
    }
    for (const RegionResult& region : report.regions()) {
      names_ = std::max(names_, indent_of(region).size() + width_of(printable(region.name)));
    }
    // With many events the table is wider than the page anyway, so names keep their room.
    constexpr std::size_t least_room = 8;
    constexpr std::size_t usual_room = 32;
    names_ =
        std::min(names_, numbers + least_room <= page_width ? page_width - numbers : usual_room);
  }

  void write_header(Output& out) const {
    write_line(out, "region", [](const Column& column) { return column.title; });
    write_line(out, "", [](const Column& column) { return column.subtitle; });
  }

  // A name that does not fit gets lines of its own; it is never cut.
  void write_row(Output& out, const RegionResult& region) const {
    std::string name = indent_of(region) + printable(region.name);
    if (width_of(name) > names_) {
      write_wrapped(out, indent_of(region), printable(region.name));
      name.clear();
    }
    write_line(out, name, [&](const Column& column) { return column.cell(region); });
  }

 private:
  static constexpr std::size_t gap = 2;

  template <class Cell>
  void write_line(Output& out, std::string line, Cell cell_of) const {
    line.append(names_ - width_of(line), ' ');
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const std::string cell = cell_of(columns_[i]);
      const std::size_t padding = widths_[i] - width_of(cell);
      line.append(gap + (columns_[i].left_aligned ? 0 : padding), ' ').append(cell);
      line.append(columns_[i].left_aligned ? padding : 0, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out.write({line, "\n"});
  }

  std::vector<Column> columns_;
  std::vector<std::size_t> widths_;
  std::size_t names_ = std::string_view{"region"}.size();
};

}  // namespace detail::table

/// Writes the regions as an indented tree, which with two events fits 100 columns, and then every
/// note and problem. The layout is for people and may change. Throws `Error` if the stream fails.
inline void write_table(std::ostream& stream, const Report& report,
                        std::source_location where = std::source_location::current()) {
  using namespace detail::table;
  detail::Output out{stream, "write_table", where};
  write_wrapped(out, "", heading(report));
  if (report.regions().empty()) {
    out.write({"\nNo region was measured\n"});
  } else {
    const Layout layout{report};
    out.write({"\n"});
    layout.write_header(out);
    for (const RegionResult& region : report.regions()) {
      layout.write_row(out, region);
      if (const std::string gap = gaps(report, region); !gap.empty()) {
        write_wrapped(out, std::string(indent_of(region).size() + 2, ' '), "^ " + gap);
      }
    }
  }
  const std::vector<std::string> remarks = footer(report);
  if (!remarks.empty()) out.write({"\n"});
  for (const std::string& remark : remarks) write_wrapped(out, "", remark);
  out.finish();
}

}  // namespace papiary
