#pragma once

// A tree as boxes, each as wide as its share and under its parent's box.

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>

#include "papiary/profile/detail/output/markup.hpp"
#include "papiary/profile/detail/output/samples_view.hpp"
#include "papiary/profile/detail/report/shares.hpp"

namespace papiary::detail::html {

struct BoxText {
  std::string name;  // Printable.
  std::string share;
  std::string amount{};
  std::string link{};
};

// What a flame graph draws. `describe(row)` is empty for a row that is to get no box of its own.
struct RegionBoxes {
  static constexpr std::string_view small_ones = " small regions)";
  static constexpr std::string_view own_ones = "regions";
  static constexpr std::string_view caption = "A box is as wide as its share of the run.";

  [[nodiscard]] std::optional<BoxText> describe(std::size_t row) const {
    const std::optional<double> seconds = shown_of(tree, row, time_metric);
    return BoxText{printable(tree.rows[row].name), percent(shares.share(shares.of[row])),
                   seconds ? readable(*seconds, "s") : "", "#r" + std::to_string(row)};
  }

  [[nodiscard]] BoxText describe_outside(double share) const {
    return {std::string{Shares::outside_name}, percent(share),
            shares.outside_time ? readable(*shares.outside_time, "s") : ""};
  }

  static std::string share_text(double share) { return percent(share); }

  const RegionTree& tree;
  const Shares& shares;
};

struct StackBoxes {
  static constexpr std::string_view small_ones = " small functions)";
  static constexpr std::string_view own_ones = "functions";
  static constexpr std::string_view caption = "A box is as wide as its share with callees.";

  [[nodiscard]] std::optional<BoxText> describe(std::size_t row) const {
    const Sampled own = sampled_at(tree, row);
    if (!own.is_supported()) return std::nullopt;
    return BoxText{printable(names.of(tree.rows[row])), percent(own.share_of(shares.whole)),
                   readable(own.mean(), tree.metrics[sampled_metric].units)};
  }

  static BoxText describe_outside(double share) { return {"(not sampled)", share_text(share)}; }

  static std::string share_text(double share) { return percent(Estimate{share, share / 2}); }

  const RegionTree& tree;
  const Shares& shares;
  const ShortNames& names;
};

template <class Boxes>
class FlameGraph {
 public:
  explicit FlameGraph(const Boxes& boxes) : source_{boxes} {
    const double end = add_level(0, tree_.rows.size(), 0);
    const double outside = shares_.share(shares_.outside.value_or(0));
    add_box(boxes.describe_outside(outside), {}, 0, end, outside);
  }

  void write(Output& out) const {
    out.write({R"(<figure><div class="ruler">)"});
    for (int tick = 0; tick <= 100; tick += 20) out.write({"<span>", decimal(tick), "%</span>"});
    out.write({R"(</div><div class="flames" style="height:)", std::to_string(levels_ * height),
               "px\">\n", boxes_, "</div><figcaption class=\"key\">"});
    for (std::size_t i = 0; i < std::size(colours); ++i) {
      if (is_used_[i]) out.write({key_entry(colours[i].style, colours[i].meaning)});
    }
    out.write({Boxes::caption,
               has_several_ranks(tree_) ? " Its other figure is a mean over ranks." : "",
               "</figcaption></figure>\n"});
  }

 private:
  static constexpr std::size_t height = 22;
  static constexpr std::size_t deepest = 40;
  static constexpr double narrowest = 0.002;
  static constexpr double narrowest_with_name = 0.025;
  static constexpr double narrowest_with_figures = 0.06;

  enum ColourOf : std::size_t { of_own, of_mpi, of_start_up, of_other };  // Among the `colours`.
  struct Colour {
    std::string_view style;
    std::string_view meaning;
  };
  static constexpr Colour colours[] = {
      {"computing", Boxes::own_ones}, {"MPI", "MPI"}, {"start-up", "start-up"}, {"other", "other"}};

  // Siblings that are too narrow to see are joined in one box. Returns where the level ends.
  double add_level(std::size_t first, std::size_t end, double left) {
    if (first == end) return left;
    const std::size_t depth = tree_.rows[first].depth;
    std::size_t small = 0;
    double small_share = 0;
    for (std::size_t row = first; row < end; row = tree_.ends[row]) {
      const double share = shares_.share(shares_.of[row]);
      const auto words = share >= narrowest ? source_.describe(row) : std::nullopt;
      if (!words) {
        ++small;
        small_share += share;
        continue;
      }
      add_box(*words, row, depth, left, share);
      if (depth + 1 < deepest) add_level(row + 1, tree_.ends[row], left);
      left += share;
    }
    add_box(
        {concat({"(", std::to_string(small), Boxes::small_ones}), Boxes::share_text(small_share)},
        {}, depth, left, small_share);
    return left + small_share;
  }

  [[nodiscard]] ColourOf colour_of(RegionTree::Row row) const {
    const RegionKind kind = row ? tree_.rows[*row].kind : RegionKind::root;
    if (kind == RegionKind::root || kind == RegionKind::cut_off) return of_other;
    return kind == RegionKind::mpi_start  ? of_start_up
           : kind == RegionKind::mpi_call ? of_mpi
                                          : of_own;
  }

  void add_box(const BoxText& words, RegionTree::Row row, std::size_t depth, double left,
               double share) {
    if (!(share >= narrowest)) return;
    levels_ = std::max(levels_, depth + 1);
    std::string title = text(concat({words.name, " ", words.share}));
    add_to_list(title, ", ", words.amount);
    // The style sheet hides the figures that have no room.
    const std::string label =
        concat({share >= narrowest_with_name ? "<span>" + text(words.name) + "</span>" : "",
                share >= narrowest_with_figures
                    ? concat({"<small>", words.share, "</small><i>", words.amount, "</i>"})
                    : ""});
    // The keyboard skips the boxes, which lead nowhere but to the tree.
    const std::string href =
        words.link.empty() ? "" : concat({" href=\"", words.link, R"(" tabindex="-1")"});
    const ColourOf colour = colour_of(row);
    is_used_[colour] = true;
    boxes_ += concat({"<a", href, " class=\"", colours[colour].style, "\" title=\"", title,
                      "\" style=\"top:", std::to_string(depth * height), "px;left:", length(left),
                      ";width:", length(share), "\">", label, "</a>\n"});
  }

  const Boxes& source_;
  const RegionTree& tree_ = source_.tree;
  const Shares& shares_ = source_.shares;
  std::string boxes_;
  bool is_used_[std::size(colours)]{};
  std::size_t levels_ = 0;
};

}  // namespace papiary::detail::html
