#pragma once

// The page's drawing of where the time went: a bar for each rank, or group of ranks.

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <string>
#include <vector>

#include "papiary/profile/detail/output/figures.hpp"
#include "papiary/profile/detail/output/markup.hpp"

namespace papiary::detail::html {

struct RankBar {
  std::string label;
  TimeParts parts;
};

// A report that lacks the ranks' own times has one bar.
inline std::vector<RankBar> rank_bars(const ReportData& data) {
  constexpr long long most_bars = 32;
  const Series* const runs = series_by_rank(data, &ReportData::run_time);
  if (runs == nullptr)
    return {{is_reduced(data.regions) ? "mean of the ranks" : "the run", time_parts_of(data)}};
  const long long ranks = runs->start_of(runs->buckets.size());
  long long width = runs->width;
  while (ranks > most_bars * width) width *= 2;
  std::vector<RankBar> bars;
  for (long long first = 0; first < ranks; first += width) {
    const TimeParts parts = time_parts_of(data, first, first + width);
    const long long last = std::min<long long>(first + width, data.regions.participants) - 1;
    if (parts.sum() > 0)
      bars.push_back({first < last ? concat({"ranks ", decimal(first), "-", decimal(last)})
                                   : "rank " + decimal(first),
                      parts});
  }
  return bars;
}

inline void write_rank_bars(Output& out, const ReportData& data) {
  if (time_figure(data).empty()) return;
  const std::vector<RankBar> bars = rank_bars(data);
  double longest = 0;
  for (const RankBar& bar : bars) longest = std::max(longest, bar.parts.sum());
  const auto colour = [](const TimePart& part) {
    return "part" + decimal(&part - std::begin(time_parts));
  };

  out.write({"<h2>Where the time went</h2>\n<p class=\"key\">"});
  for (const TimePart& part : time_parts) {
    if (std::ranges::any_of(bars, [&](const RankBar& bar) { return bar.parts.*part.seconds > 0; }))
      out.write({"<span><b class=\"", colour(part), "\"></b>", name_of(part, data), "</span> "});
  }
  out.write({"</p>\n<div class=\"parts\">\n"});
  for (const RankBar& bar : bars) {
    out.write({"<span>", bar.label, "</span><div>"});
    for (const TimePart& part : time_parts) {
      const double seconds = bar.parts.*part.seconds;
      if (!(seconds > 0)) continue;
      const std::string share = whole_percent(seconds / bar.parts.sum());
      out.write({"<b class=\"", colour(part), "\" style=\"width:", length(seconds / longest),
                 "\" title=\"", bar.label, ": ", name_of(part, data), " ", readable(seconds, "s"),
                 ", ", share, "\">", seconds > 0.08 * longest ? share : "", "</b>"});
    }
    out.write({"</div><span>", readable(bar.parts.sum(), "s"), "</span>\n"});
  }
  out.write({"</div>\n"});
}

}  // namespace papiary::detail::html
