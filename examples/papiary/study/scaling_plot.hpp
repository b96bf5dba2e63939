#pragma once

// The speed-up over the size, on logarithmic axes, so that the ideal is a straight line.

#include <algorithm>
#include <cmath>
#include <papiary/profile/detail/output/plot.hpp>
#include <string>
#include <vector>

#include "study/runs.hpp"

namespace command::study {

struct ScalingPoint {
  double size;
  double speed_up;
  std::string tip;
};

// The points are in the order of their sizes. A second line is that `part` of the ideal.
inline std::string scaling_plot(const std::vector<ScalingPoint>& points, const std::string& unit,
                                double part) {
  const auto doublings = [&](const ScalingPoint& point) {
    return std::log2(point.size / points.front().size);
  };
  const double widest = doublings(points.back());
  double lowest = std::log2(part);
  double highest = widest;
  for (const ScalingPoint& point : points) {
    lowest = std::min(lowest, std::log2(point.speed_up));
    highest = std::max(highest, std::log2(point.speed_up));
  }
  lowest = std::floor(lowest);
  const double step = std::ceil((std::ceil(highest) - lowest) / 8);
  const double steps = std::ceil((highest - lowest) / step);
  const auto at = [&](double right, double up) {
    return html::Point{0.03 + 0.94 * right / widest, (up - lowest) / (steps * step)};
  };

  html::Axis up{"speed-up (logarithmic)"};
  for (int i = 0; i <= steps; ++i) {
    const double power = lowest + i * step;
    const std::string factor = readable(std::exp2(std::abs(power)), "");
    up.ticks.push_back({i / steps, power < 0 ? "1/" + factor : factor + "×"});
  }

  html::Plot plot{html::Plot::high};
  plot.add_line(at(0, 0), at(widest, widest), "ideal");
  plot.add_line(at(0, std::log2(part)), at(widest, widest + std::log2(part)), "limit");
  const auto place_of = [&](const ScalingPoint& point) {
    return at(doublings(point), std::log2(point.speed_up));
  };
  for (std::size_t i = 1; i < points.size(); ++i)
    plot.add_line(place_of(points[i - 1]), place_of(points[i]), "curve");

  // A size that is close to the last labelled one, or to the largest, has only its dot's tip.
  constexpr double room_for_label = 0.08;
  html::Axis along{unit + " (logarithmic)"};
  for (const ScalingPoint& point : points) {
    const html::Point place = place_of(point);
    plot.add_dot(place, point.tip);
    const bool is_end = &point == &points.front() || &point == &points.back();
    if (is_end || std::min(place.x - along.ticks.back().at, place_of(points.back()).x - place.x) >
                      room_for_label)
      along.ticks.push_back({place.x, exact(point.size)});
  }
  return concat(
      {R"(<figure style="width:720px">)", plot.between(along, up),
       "<figcaption>Both axes are logarithmic. The dashed line is the ideal, and the dotted one ",
       whole_percent(part), " of it.</figcaption></figure>\n"});
}

}  // namespace command::study
