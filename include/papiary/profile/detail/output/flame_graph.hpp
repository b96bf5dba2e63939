#pragma once

// The regions as boxes, each as wide as its share and under its parent's box.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "papiary/profile/detail/output/markup.hpp"
#include "papiary/profile/detail/report/shares.hpp"

namespace papiary::detail::html {

class FlameGraph {
 public:
  FlameGraph(const RegionTree& tree, const Shares& shares) : tree_{tree}, shares_{shares} {
    const double end = add_level(0, tree.rows.size(), 0);
    if (shares.outside)
      add_box(Shares::outside_name, {}, 0, end, shares.share(*shares.outside), shares.outside_time);
  }

  void write(Output& out) const {
    out.write({R"(<div class="flames" style="height:)", std::to_string(levels_ * height), "px\">\n",
               boxes_, "</div>\n"});
  }

 private:
  static constexpr std::size_t height = 22;
  static constexpr std::size_t deepest = 40;
  static constexpr double narrowest = 0.002;
  static constexpr double narrowest_with_name = 0.025;
  static constexpr double narrowest_with_share = 0.1;

  // Siblings that are too narrow to see are joined in one box. Returns where the level ends.
  double add_level(std::size_t first, std::size_t end, double left) {
    if (first == end) return left;
    const std::size_t depth = tree_.rows[first].depth;
    std::size_t small = 0;
    double small_share = 0;
    for (std::size_t row = first; row < end; row = tree_.ends[row]) {
      const double share = shares_.share(shares_.of[row]);
      if (!(share >= narrowest)) {
        ++small;
        small_share += share;
        continue;
      }
      add_box(printable(tree_.rows[row].name), row, depth, left, share,
              shown_of(tree_, row, time_metric));
      if (depth + 1 < deepest) add_level(row + 1, tree_.ends[row], left);
      left += share;
    }
    add_box(concat({"(", std::to_string(small), " small regions)"}), {}, depth, left, small_share,
            std::nullopt);
    return left + small_share;
  }

  // Grey for what is no region of the program's, blue for MPI, and else a warm hue for each name.
  [[nodiscard]] std::string colour_of(RegionTree::Row row) const {
    if (!row || tree_.rows[*row].kind == RegionKind::root) return "#dfe3e8";
    if (is_mpi_call(tree_, *row)) return "#a9cdf0";
    unsigned hash = 0;
    for (const char c : tree_.rows[*row].name) hash = hash * 31 + static_cast<unsigned char>(c);
    return concat({"hsl(", decimal(12 + hash % 37), ",88%,74%)"});
  }

  void add_box(std::string_view name, RegionTree::Row row, std::size_t depth, double left,
               double share, std::optional<double> seconds) {
    if (!(share >= narrowest)) return;
    levels_ = std::max(levels_, depth + 1);
    const std::string title =
        concat({text(name), " ", percent(share), seconds ? ", " + readable(*seconds, "s") : ""});
    const std::string label =
        concat({share >= narrowest_with_name ? "<span>" + text(name) + "</span>" : "",
                share >= narrowest_with_share ? " " + percent(share) + " " : ""});
    const std::string href = row ? concat({" href=\"#r", std::to_string(*row), "\""}) : "";
    boxes_ +=
        concat({"<a", href, " title=\"", title, "\" style=\"top:", std::to_string(depth * height),
                "px;left:", length(left), ";width:", length(share), ";background:", colour_of(row),
                "\">", label, "</a>\n"});
  }

  const RegionTree& tree_;
  const Shares& shares_;
  std::string boxes_;
  std::size_t levels_ = 0;
};

}  // namespace papiary::detail::html
