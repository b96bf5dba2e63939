#pragma once

// A sheet on a page, with a drawing beside each name.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "papiary/profile/detail/output/markup.hpp"
#include "papiary/profile/detail/output/remarks.hpp"
#include "papiary/profile/detail/output/sheet.hpp"

namespace papiary::detail::html {

inline std::string bar(double from, double to) {
  return concat({R"(<b style="left:)", length(from), ";width:", length(to - from), "\"></b>"});
}

enum class Drawing { bars, strips };

// The rows of one sheet, under its titles.
class Rows {
 public:
  Rows(Output& out, const Sheet& sheet, Drawing drawing = Drawing::bars)
      : out_{out}, sheet_{sheet}, grid_{sheet} {
    // A remark wraps under its name, and should not take many lines.
    constexpr std::size_t for_remarks = 40;
    const bool has_remarks = std::ranges::any_of(
        sheet.lines, [](const Sheet::Line& line) { return !line.remark.empty(); });
    const std::size_t names = std::max(width_of_names(sheet) + 4, has_remarks ? for_remarks : 0);
    const bool strips = drawing == Drawing::strips;
    out.write({R"(<div class="sheet)", strips ? " strips" : "", R"(" style="--bar:)",
               strips ? "40vw" : "16vw",
               ";--names:", std::to_string(std::min<std::size_t>(names, 80)),
               R"(ch"><div class="row head"><span class="name">)", sheet.name_title,
               R"(</span><span class="bar"></span><span class="cells">)"});
    for (const Grid::Group& group : grid_.groups())
      out.write(
          {"<code>", text(group.title), "\n", text(grid_.cells(group, std::nullopt)), "</code>"});
    out.write({"</span></div>\n"});
  }

  void write(std::size_t line, std::string_view drawing, std::string_view element = "div",
             std::string_view attributes = "") const {
    constexpr std::size_t deepest_indent = 12;
    const Sheet::Line& own = sheet_.lines[line];
    out_.write({"<", element, attributes, R"( class="row"><span class="name" style="--depth:)",
                std::to_string(std::min(own.depth, deepest_indent)), "\">"});
    if (own.depth > deepest_indent) out_.write({"<i>(", std::to_string(own.depth + 1), ")</i> "});
    out_.write({text(own.name)});
    if (!own.remark.empty()) out_.write({"<br><i>", text(own.remark), "</i>"});
    out_.write({R"(</span><span class="bar">)", drawing, R"(</span><span class="cells">)"});
    for (const Grid::Group& group : grid_.groups())
      out_.write({"<code>", text(grid_.cells(group, line)), "</code>"});
    out_.write({"</span></", element, ">\n"});
  }

  void finish() const {
    out_.write({"</div>\n"});
    if (sheet_.left_out == 0) return;
    out_.write({"<p class=\"notes\">", left_out_remark(sheet_.left_out), "</p>\n"});
  }

 private:
  Output& out_;
  const Sheet& sheet_;
  Grid grid_;
};

}  // namespace papiary::detail::html
