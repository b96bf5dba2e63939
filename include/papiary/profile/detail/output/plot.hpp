#pragma once

// A drawing between two axes. A place in it is a part of its width or height, from the lower left.
// The drawing stretches with the window, and its text keeps its size.

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/markup.hpp"
#include "papiary/profile/detail/report/region_tree.hpp"

namespace papiary::detail::html {

struct Axis {
  struct Tick {
    double at;
    std::string label;  // Printable.
  };

  std::string title;
  std::vector<Tick> ticks{};
};

// Rounds up to 1, 2 or 5 times a power of ten.
inline double round_step(double least) noexcept {
  const double unit = std::pow(10, std::floor(std::log10(least)));
  return unit * (least <= unit ? 1 : least <= 2 * unit ? 2 : least <= 5 * unit ? 5 : 10);
}

// From 0 to a round time that is at least `most`.
class TimeAxis {
 public:
  explicit TimeAxis(double most) : step_{round_step(std::max(1e-9, most) / most_steps)} {
    while (steps_ < most_steps && steps_ * step_ < most) ++steps_;
  }

  [[nodiscard]] double at(double seconds) const noexcept { return seconds / (steps_ * step_); }

  [[nodiscard]] Axis titled(std::string_view title) const {
    Axis axis{std::string{title}};
    for (int i = 0; i <= steps_; ++i)
      axis.ticks.push_back({at(i * step_), readable(i * step_, "s")});
    return axis;
  }

 private:
  static constexpr int most_steps = 5;

  double step_;
  int steps_ = 1;
};

// The ranks or visits along a horizontal axis. One bar may span several.
struct AxisItems {
  std::string_view noun;
  long long count;
  int first_number;  // Ranks are numbered from 0, and visits from 1.

  [[nodiscard]] double at(long long place) const noexcept {
    return static_cast<double>(place) / static_cast<double>(count);
  }

  // As in "rank 3" and "visits 1-4".
  [[nodiscard]] std::string name(long long start, long long end) const {
    const std::string first = decimal(start + first_number);
    return end - start > 1 ? concat({noun, "s ", first, "-", decimal(end - 1 + first_number)})
                           : concat({noun, " ", first});
  }

  [[nodiscard]] Axis axis(long long bar_width) const {
    const auto all = static_cast<double>(count);
    const double step = round_step(std::max(1.0, all / (count <= 100      ? 10
                                                        : count <= 10'000 ? 7
                                                                          : 4)));
    Axis axis{std::string{noun}};
    if (bar_width > 1) axis.title += " (a bar is the mean of " + decimal(bar_width) + ")";
    for (int i = step > 1 ? 0 : first_number; i * step < all + first_number; ++i) {
      const double number = std::max<double>(i * step, first_number);
      axis.ticks.push_back({(number - first_number + 0.5) / all, readable(number, "")});
    }
    return axis;
  }
};

// A merged report may lack ranks, and its last one is then beyond their number.
inline AxisItems ranks_along(const RegionTree& tree, const Series& series) {
  const long long last = series.start_of(series.buckets.size() - 1);
  return {"rank", std::max<long long>(tree.participants, last + 1), 0};
}

struct Point {
  double x;
  double y;
};

// A `style` is a class of the style sheet, and a `tip` is printable.
class Plot {
 public:
  static constexpr int low = 90;  // Heights, in px.
  static constexpr int high = 220;

  explicit Plot(int height) noexcept : height_{height} {}

  // A gap parts the bar from the next. Narrow bars get a larger part as their gap, so that it still
  // shows.
  void add_bar(Point lower_left, Point upper_right, std::string_view style, std::string_view tip) {
    constexpr double least_height = 3;
    const double place = upper_right.x - lower_left.x;
    const double gap = std::min(place * (place < 0.02 ? 0.4 : 0.2), 0.1);
    const double top =
        lower_left.y > 0 ? upper_right.y : std::max(upper_right.y, least_height / height_);
    marks_ +=
        concat({"<rect class=\"", style, "\"", attributes("x", "y", {lower_left.x + gap / 2, top}),
                " width=\"", length(place - gap), "\" height=\"", length(top - lower_left.y),
                "\"><title>", text(tip), "</title></rect>\n"});
  }

  void add_line(Point from, Point to, std::string_view style) { marks_ += line(from, to, style); }

  void add_dot(Point middle, std::string_view tip) {
    marks_ += concat({"<circle r=\"4\"", attributes("cx", "cy", middle), "><title>", text(tip),
                      "</title></circle>\n"});
  }

  void add_label(Point point, std::string_view style, std::string_view words) {
    marks_ += label(point, style, words);
  }

  [[nodiscard]] std::string between(const Axis& along, const Axis& up) const {
    std::string svg = concat({"<svg height=\"", decimal(height_), R"(" role="img" aria-label=")",
                              text(up.title), " over ", text(along.title), "\">\n"});
    for (const auto& [at, words] : up.ticks)
      svg += line({0, at}, {1, at}, "grid") + label({0, at}, "up", words);
    for (const auto& [at, words] : along.ticks) svg += label({at, 0}, "along", words);
    return concat({svg, label({0, 1}, "up-title", up.title),
                   label({0.5, 0}, "along-title", along.title), marks_,
                   line({0, 0}, {0, 1}, "axis"), "</svg>\n"});
  }

 private:
  static std::string attributes(std::string_view x, std::string_view y, Point point) {
    return concat({" ", x, "=\"", length(point.x), "\" ", y, "=\"", length(1 - point.y), "\""});
  }

  static std::string line(Point from, Point to, std::string_view style) {
    return concat({"<line class=\"", style, "\"", attributes("x1", "y1", from),
                   attributes("x2", "y2", to), "/>\n"});
  }

  static std::string label(Point point, std::string_view style, std::string_view words) {
    return concat({"<text class=\"", style, "\"", attributes("x", "y", point), ">", text(words),
                   "</text>\n"});
  }

  int height_;
  std::string marks_;
};

}  // namespace papiary::detail::html
