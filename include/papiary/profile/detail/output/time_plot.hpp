#pragma once

// The drawing of where the time went: a bar for each rank, group of ranks or run.

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "papiary/profile/detail/output/figures.hpp"
#include "papiary/profile/detail/output/plot.hpp"

namespace papiary::detail::html {

struct TimeBar {
  std::string name;  // Printable.
  TimeParts parts;
  double left;
  double right;
};

// `data` only decides whether the first part is called "computing" or "computing or MPI".
inline std::string time_plot(const std::vector<TimeBar>& bars, const Axis& along,
                             const ReportData& data) {
  constexpr double least_share = 0.002;
  constexpr double narrowest_with_share = 1.0 / 17;
  constexpr double lowest_with_share = 0.08;
  double longest = 0;
  for (const TimeBar& bar : bars) longest = std::max(longest, bar.parts.sum());
  const TimeAxis time{longest};
  Plot plot{Plot::high};
  std::string key;
  std::vector<double> stacked(bars.size());
  for (const TimePart& part : time_parts) {
    bool is_drawn = false;
    for (std::size_t i = 0; i < bars.size(); ++i) {
      const auto& [name, parts, left, right] = bars[i];
      const double seconds = parts.*part.seconds;
      if (!(seconds > least_share * parts.sum())) continue;
      is_drawn = true;
      const double bottom = time.at(stacked[i]);
      const double top = time.at(stacked[i] += seconds);
      const std::string share = whole_percent(seconds / parts.sum());
      plot.add_bar(
          {left, bottom}, {right, top}, part.name,
          concat({name, ": ", name_of(part, data), " ", readable(seconds, "s"), ", ", share}));
      if (right - left > narrowest_with_share && top - bottom > lowest_with_share)
        plot.add_label({(left + right) / 2, (bottom + top) / 2}, "inside", share);
    }
    if (is_drawn) key += key_entry(part.name, name_of(part, data));
  }
  return concat({"<figure style=\"width:", std::to_string(260 + 60 * bars.size()), "px\">",
                 plot.between(along, time.titled("time")), "<figcaption class=\"key\">", key,
                 "</figcaption></figure>\n"});
}

// A report that lacks the ranks' own times has one bar.
inline std::string time_plot(const ReportData& data) {
  const Series* const runs = series_by_rank(data, &ReportData::run_time);
  if (runs == nullptr) {
    const std::string name = is_reduced(data.regions) ? "mean of the ranks" : "the run";
    return time_plot({{name, time_parts_of(data), 0.25, 0.75}}, {name}, data);
  }
  const long long last = runs->start_of(runs->buckets.size() - 1);
  const AxisItems ranks = ranks_along(data.regions, *runs);
  std::vector<TimeBar> bars;
  for (long long first = 0; first <= last; first += runs->width) {
    const long long end = std::min(first + runs->width, ranks.count);
    bars.push_back({ranks.name(first, end), time_parts_of(data, first, first + runs->width),
                    ranks.at(first), ranks.at(end)});
  }
  return time_plot(bars, ranks.axis(runs->width), data);
}

}  // namespace papiary::detail::html
