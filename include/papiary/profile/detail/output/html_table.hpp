#pragma once

// A sheet on a page, with a bar beside each name.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/markup.hpp"
#include "papiary/profile/detail/output/remarks.hpp"
#include "papiary/profile/detail/output/sheet.hpp"

namespace papiary::detail::html {

inline std::string bar(double from, double to) {
  return concat({R"(<b style="left:)", length(from), ";width:", length(to - from), "\"></b>"});
}

// A table's column of bars. There is none without a title.
struct Bars {
  std::string_view title{};
  std::string full = "100%";            // What a bar that fills the column stands for.
  std::vector<std::string> drawings{};  // By line. Without them, each bar is its line's share.
};

enum class Folding { none, by_depth };

// Rows never wrap or scroll, since either would part a number from its heading. Instead the columns
// are split into bands, one below the other. Each band repeats the names, and fits a narrow window
// and a sheet of paper.
class Table {
 public:
  Table(Output& out, const Sheet& sheet, const Bars& bars, Folding folding = Folding::none)
      : out_{out}, sheet_{sheet}, bars_{bars}, folding_{folding} {}

  void write() const {
    const std::vector<Grid::Group>& groups = grid_.groups();
    std::size_t first = 0;
    do {
      std::size_t used = std::min(names_, least_of_names) + (has_bars(first) ? least_of_bars : 0);
      std::size_t end = first;
      for (; end < groups.size(); ++end) {
        for (std::size_t i = groups[end].first; i < groups[end].end; ++i) used += least_width(i);
        if (used > widest_band && end > first) break;
      }
      write_band(first < end ? groups[first].first : 0, first < end ? groups[end - 1].end : 0);
      first = end;
    } while (first < groups.size());
    write_note(out_, left_out_remark(sheet_.left_out));
  }

 private:
  // In characters. With the style sheet's font, the widest band fits 800 px and A4.
  static constexpr std::size_t widest_band = 110;
  static constexpr std::size_t least_of_names = 28;
  static constexpr std::size_t least_of_bars = 10;
  static constexpr std::size_t least_of_text = 16;

  [[nodiscard]] bool has_bars(std::size_t first) const noexcept {
    return first == 0 && !bars_.title.empty();
  }

  // A remark wraps under its name, and should not take many lines.
  [[nodiscard]] std::size_t width_for_names() const {
    std::size_t width = std::max<std::size_t>(width_of_names(sheet_), 9) + 3;
    for (const Sheet::Line& line : sheet_.lines)
      width = std::max(width, std::min<std::size_t>(line.remark.size() + 2 * line.depth, 40));
    return std::min<std::size_t>(width, 80);
  }

  [[nodiscard]] std::size_t width(std::size_t column) const noexcept {
    return grid_.width(column) + Grid::gap.size();
  }

  // Text may wrap, and a number may not.
  [[nodiscard]] std::size_t least_width(std::size_t column) const noexcept {
    return sheet_.columns[column].left_aligned ? std::min(width(column), least_of_text)
                                               : width(column);
  }

  static std::string track(std::size_t least, std::size_t most) {
    return concat({" minmax(", std::to_string(least), "ch,", std::to_string(most), "ch)"});
  }

  void write_band(std::size_t first, std::size_t end) const {
    std::string tracks = track(std::min(names_, least_of_names), names_);
    if (has_bars(first)) tracks += track(least_of_bars, 24);
    for (std::size_t i = first; i < end; ++i) tracks += track(least_width(i), width(i));
    out_.write({R"(<div class="sheet" style="--columns:)", tracks, "\">"});
    write_head(first, end);
    out_.write({"<div class=\"rows\">\n"});
    const std::vector<bool> shown = lines_of_band(first, end);
    std::size_t folds = 0;
    for (std::size_t line = 0; line < shown.size(); ++line) {
      if (!shown[line]) continue;
      for (; folds > sheet_.lines[line].depth; --folds) out_.write({"</details></div>"});
      const std::size_t children = folding_children(line, shown);
      if (children > 0) out_.write({"<div class=\"fold\">"});
      write_row(line, first, end);
      if (children == 0) continue;
      open_fold(sheet_.lines[line], children);
      ++folds;
    }
    for (; folds > 0; --folds) out_.write({"</details></div>"});
    out_.write({"</div></div>\n"});
  }

  // A further band leaves out a line that has no value there, unless a line inside it has one.
  [[nodiscard]] std::vector<bool> lines_of_band(std::size_t first, std::size_t end) const {
    std::vector<bool> shown(sheet_.lines.size());
    std::size_t next_depth = 0;
    for (std::size_t line = shown.size(); line-- > 0;) {
      bool is_needed = first == 0 || sheet_.lines[line].depth < next_depth;
      for (std::size_t i = first; i < end && !is_needed; ++i) {
        const std::string& cell = sheet_.columns[i].cells[line];
        is_needed = !cell.empty() && cell != missing_cell;
      }
      shown[line] = is_needed;
      if (is_needed) next_depth = sheet_.lines[line].depth;
    }
    return shown;
  }

  // Browsers nest only a few hundred elements, so the deepest lines do not fold.
  [[nodiscard]] std::size_t folding_children(std::size_t line,
                                             const std::vector<bool>& shown) const {
    constexpr std::size_t deepest_fold = 100;
    const std::size_t depth = sheet_.lines[line].depth;
    if (folding_ == Folding::none || depth >= deepest_fold) return 0;
    std::size_t count = 0;
    for (std::size_t i = line + 1; i < shown.size() && sheet_.lines[i].depth > depth; ++i) {
      if (shown[i] && sheet_.lines[i].depth == depth + 1) ++count;
    }
    return count;
  }

  // The row stands before the fold and not in its summary, where a click on a number would fold it.
  // In a large tree, a line starts folded if it is small or has many children.
  void open_fold(const Sheet::Line& line, std::size_t children) const {
    constexpr std::size_t many = 100;
    const bool open = sheet_.lines.size() <= many || (line.share >= 0.02 && children <= many);
    out_.write({open ? "<details open>" : "<details>", "<summary", indent_of(line),
                " aria-label=\"", text(line.name), "\"></summary>"});
  }

  void write_head(std::size_t first, std::size_t end) const {
    out_.write({R"(<div class="head"><div class="row"><span></span>)"});
    if (has_bars(first)) out_.write({"<span class=\"text\">", bars_.title, "</span>"});
    for (const Grid::Group& group : grid_.groups()) {
      if (group.first < first || group.first >= end) continue;
      const Sheet::Column& column = sheet_.columns[group.first];
      if (group.end == group.first + 1) {
        write_cell(column, column.title);
      } else {
        out_.write({R"(<span class="group" style="grid-column:span )",
                    std::to_string(group.end - group.first), "\">", text(column.title), "</span>"});
      }
    }
    out_.write({"<span class=\"name\">", first > 0 ? "continued" : sheet_.name_title, "</span>"});
    if (has_bars(first))
      out_.write({R"(<span class="ends"><span>0</span><span>)", bars_.full, "</span></span>"});
    for (std::size_t i = first; i < end; ++i)
      write_cell(sheet_.columns[i], sheet_.columns[i].subtitle);
    out_.write({"</div></div>\n"});
  }

  // A flame graph's boxes link to the lines of a tree by their numbers.
  void write_row(std::size_t line, std::size_t first, std::size_t end) const {
    const Sheet::Line& own = sheet_.lines[line];
    out_.write({"<div class=\"row\""});
    if (folding_ == Folding::by_depth && first == 0)
      out_.write({" id=\"r", std::to_string(line), "\""});
    out_.write({"><span class=\"name\"", indent_of(own), ">"});
    if (own.depth > deepest_indent) out_.write({"<i>(", std::to_string(own.depth + 1), ")</i> "});
    out_.write({text(own.name)});
    if (!own.remark.empty() && first == 0) out_.write({"<br><i>", text(own.remark), "</i>"});
    out_.write({"</span>"});
    if (has_bars(first)) {
      out_.write({"<span class=\"bar\">",
                  !bars_.drawings.empty() ? bars_.drawings[line]
                  : own.share > 0         ? bar(0, own.share)
                                          : "",
                  "</span>"});
    }
    for (std::size_t i = first; i < end; ++i)
      write_cell(sheet_.columns[i], sheet_.columns[i].cells[line]);
    out_.write({"</div>\n"});
  }

  void write_cell(const Sheet::Column& column, std::string_view cell) const {
    out_.write({column.left_aligned ? "<span class=\"text\">" : "<span>", text(cell), "</span>"});
  }

  static std::string indent_of(const Sheet::Line& line) {
    if (line.depth == 0) return {};
    return concat(
        {" style=\"--depth:", std::to_string(std::min(line.depth, deepest_indent)), "\""});
  }

  static constexpr std::size_t deepest_indent = 8;

  Output& out_;
  const Sheet& sheet_;
  const Bars& bars_;
  Folding folding_;
  Grid grid_{sheet_};
  std::size_t names_ = width_for_names();
};

}  // namespace papiary::detail::html
