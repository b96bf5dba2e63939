#pragma once

// What a view shows of each region, and its layout in columns of text.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/detail/output/readable.hpp"

namespace papiary::detail {

inline constexpr const char* missing_cell = "-";
inline constexpr std::size_t screen_width = 100;

inline std::string cell_of(std::optional<double> value, std::string_view units) {
  return value ? readable(*value, units) : missing_cell;
}

inline std::string ratio_cell(std::optional<double> value) {
  return value ? readable_ratio(*value) : missing_cell;
}

struct Sheet {
  struct Line {
    std::string name;  // Printable.
    std::size_t depth = 0;
    std::string remark{};
    double share = 0;
  };

  // A column without a title stands under the title of the column before.
  struct Column {
    std::string title;
    std::string subtitle;
    bool left_aligned = false;
    bool gives_way = false;  // To keep the sheet within the screen.
    std::vector<std::string> cells{};
  };

  // `cell(line)` gives the text for each line.
  template <class Cell>
  void add(Column column, Cell cell) {
    column.cells.reserve(lines.size());
    for (std::size_t line = 0; line < lines.size(); ++line) column.cells.emplace_back(cell(line));
    columns.push_back(std::move(column));
  }

  void drop_last_column_if_blank() {
    if (std::ranges::all_of(columns.back().cells, &std::string::empty)) columns.pop_back();
  }

  std::string_view name_title = "region";
  std::vector<Line> lines{};
  std::vector<Column> columns{};
  std::size_t left_out = 0;  // How many more lines there could be.
};

// `efficiency(line)` gives an optional `Efficiency`.
template <class Of>
void add_efficiency_columns(Sheet& sheet, Of efficiency) {
  const auto add = [&](Sheet::Column column, double Efficiency::* figure) {
    sheet.add(std::move(column), [&](std::size_t line) -> std::string {
      const std::optional<Efficiency> own = efficiency(line);
      return own ? percent((*own).*figure) : missing_cell;
    });
  };
  add({"efficiency", "parallel"}, &Efficiency::parallel);
  add({"", "balance"}, &Efficiency::load_balance);
  add({"", "comm."}, &Efficiency::communication);
}

inline std::string padded(std::string_view text, std::size_t width, bool left_aligned) {
  const std::string padding(width - std::min(width, width_of(text)), ' ');
  return left_aligned ? concat({text, padding}) : concat({padding, text});
}

// A sheet's columns, as texts of one width. A group is the columns under one title.
class Grid {
 public:
  struct Group {
    std::size_t first;
    std::size_t end;
    std::string title;
  };

  explicit Grid(const Sheet& sheet) : columns_{sheet.columns} {
    for (const Sheet::Column& column : columns_) {
      std::size_t width = width_of(column.subtitle);
      for (const std::string& cell : column.cells) width = std::max(width, width_of(cell));
      widths_.push_back(width);
    }
    for (std::size_t first = 0, end = 0; first < columns_.size(); first = end) {
      std::size_t width = widths_[first];
      for (end = first + 1; end < columns_.size() && columns_[end].title.empty(); ++end) {
        width += gap.size() + widths_[end];
      }
      const Sheet::Column& column = columns_[first];
      widths_[first] += std::max(width, width_of(column.title)) - width;
      width = std::max(width, width_of(column.title));
      groups_.push_back({first, end,
                         end == first + 1 ? padded(column.title, width, column.left_aligned)
                                          : centred(column.title, width)});
    }
  }

  [[nodiscard]] const std::vector<Group>& groups() const noexcept { return groups_; }

  [[nodiscard]] std::size_t width(std::size_t column) const noexcept { return widths_[column]; }

  // Without a `line`, the subtitles.
  [[nodiscard]] std::string cells(std::optional<std::size_t> line) const {
    std::string text;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const Sheet::Column& column = columns_[i];
      text += i == 0 ? "" : gap;
      text += padded(line ? column.cells[*line] : column.subtitle, widths_[i], column.left_aligned);
    }
    return text;
  }

  [[nodiscard]] std::string titles() const {
    std::string text;
    for (const Group& group : groups_) add_to_list(text, gap, group.title);
    return text;
  }

  static constexpr std::string_view gap = "  ";

 private:
  // Underscores show which columns the title spans.
  static std::string centred(std::string_view title, std::size_t width) {
    const std::size_t spare = width - std::min(width, width_of(title));
    std::string before(spare / 2, spare < 4 ? ' ' : '_');
    std::string after(spare - before.size(), spare < 4 ? ' ' : '_');
    if (spare >= 4) before.back() = after.front() = ' ';
    return concat({before, title, after});
  }

  const std::vector<Sheet::Column>& columns_;
  std::vector<std::size_t> widths_;
  std::vector<Group> groups_;
};

// Two spaces a level. Deeper than fits, the level is written as a number.
inline std::string indented(const Sheet::Line& line) {
  constexpr std::size_t deepest = 12;
  std::string indent(2 * std::min(line.depth, deepest), ' ');
  if (line.depth > deepest) indent += concat({"(", std::to_string(line.depth + 1), ") "});
  return indent + line.name;
}

inline std::size_t width_of_names(const Sheet& sheet) {
  std::size_t width = sheet.name_title.size();
  for (const Sheet::Line& line : sheet.lines) width = std::max(width, width_of(indented(line)));
  return width;
}

// Beside a very long name nothing fits, and no column is given up for it.
inline void fit_to_screen(Sheet& sheet) {
  constexpr std::size_t for_numbers = 25;
  const std::size_t names = width_of_names(sheet) + Grid::gap.size();
  if (names + for_numbers > screen_width) return;
  for (std::size_t i = sheet.columns.size(); i-- > 0;) {
    if (sheet.columns[i].gives_way &&
        names + width_of(Grid{sheet}.cells(std::nullopt)) > screen_width)
      sheet.columns.erase(sheet.columns.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

// Prose, wrapped to the screen. Its further lines start as far in as `label` is wide, or by 2.
inline void write_paragraph(Output& out, std::string label, std::string_view paragraph) {
  const std::size_t margin = std::max<std::size_t>(label.size(), 2);
  for (const std::string_view line : wrapped(paragraph, screen_width - margin))
    out.write({std::exchange(label, std::string(margin, ' ')), line, "\n"});
}

// An empty paragraph takes no line.
inline void write_paragraphs(Output& out, const std::vector<std::string>& paragraphs) {
  for (const std::string& paragraph : paragraphs) {
    if (!paragraph.empty()) write_paragraph(out, "", paragraph);
  }
}

// For text that is searched or copied, such as a path, and so is never wrapped.
inline void write_lines(Output& out, const std::vector<std::string>& lines) {
  for (const std::string& line : lines) out.write({line, "\n"});
}

// A name is never cut or wrapped. Long names follow the numbers, which then stay aligned and in
// sight.
inline void write_sheet(Output& out, const Sheet& sheet) {
  constexpr std::size_t widest_in_front = 40;
  const std::size_t names = width_of_names(sheet);
  const auto write = [&](std::string_view name, std::string_view numbers, std::string_view remark) {
    std::string text = names > widest_in_front
                           ? concat({numbers, Grid::gap, name})
                           : concat({padded(name, names, true), Grid::gap, numbers});
    const std::string with_remark = concat({text, Grid::gap, "<- ", remark});
    const bool goes_below = width_of(text) <= screen_width && width_of(with_remark) > screen_width;
    if (!remark.empty() && !goes_below) text = with_remark;
    text.erase(text.find_last_not_of(' ') + 1);
    if (!text.empty()) out.write({text, "\n"});
    if (!remark.empty() && goes_below)
      write_paragraph(
          out, std::string(std::min(name.find_first_not_of(' '), widest_in_front) + 2, ' ') + "^ ",
          remark);
  };
  const Grid grid{sheet};
  write(sheet.name_title, grid.titles(), "");
  write("", grid.cells(std::nullopt), "");
  for (std::size_t line = 0; line < sheet.lines.size(); ++line) {
    write(indented(sheet.lines[line]), grid.cells(line), sheet.lines[line].remark);
  }
}

}  // namespace papiary::detail
