#pragma once

// The page's drawings of a region's time over its visits, and over ranks.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/html_rows.hpp"
#include "papiary/profile/detail/report/trend.hpp"

namespace papiary::detail::html {

// A column for each bucket, as high as its mean. The strip spans so many `places`, which are
// numbered from `first_number`.
inline std::string strip(const Series& series, long long places, std::string_view noun,
                         int first_number) {
  double highest = 0;
  for (const Series::Bucket& bucket : series.buckets) {
    if (bucket.count > 0) highest = std::max(highest, bucket.mean());
  }
  const auto part = [&](long long number) {
    return length(static_cast<double>(number) / static_cast<double>(places));
  };
  std::string columns;
  for (std::size_t i = 0; i < series.buckets.size(); ++i) {
    const long long start = series.start_of(i);
    const long long size = std::min(series.width, places - start);
    if (!(series.buckets[i].count > 0) || size <= 0) continue;
    const double mean = series.buckets[i].mean();
    columns += concat({"<b title=\"", noun, size > 1 ? "s " : " ", decimal(start + first_number),
                       size > 1 ? "-" + decimal(start + first_number + size - 1) : "", ": ",
                       readable(mean, "s"), "\" style=\"left:", part(start), ";width:", part(size),
                       ";height:", length(mean / highest), "\"></b>"});
  }
  return columns;
}

// The regions that grow come first, and then the largest.
inline void write_time_over_visits(Output& out, const ReportData& data, const Shares& shares) {
  const RegionTree& tree = data.regions;
  const std::string noun = has_marks(tree) ? "visit" : "call";
  std::vector<double> weights(tree.rows.size(), -1);
  for (std::size_t row = 0; row < weights.size(); ++row) {
    const double share = shares.share(shares.of[row]);
    if (trend_of(tree, row) && share >= 0.01) weights[row] = share + (growth_of(data, row) ? 1 : 0);
  }
  std::vector<std::size_t> shown = ranked(weights, 8);
  std::erase_if(shown, [&](std::size_t row) { return weights[row] < 0; });
  if (shown.empty()) return;

  Sheet sheet{.name_title = name_title_of(tree)};
  for (const std::size_t row : shown) sheet.lines.push_back({path_of(tree, row, " / ")});
  const auto trend = [&](std::size_t line) {
    return trend_of(tree, shown[line]).value_or(Trend{});
  };
  sheet.add({"a " + noun, "first"},
            [&](std::size_t line) { return readable(trend(line).first, "s"); });
  sheet.add({"", "last"}, [&](std::size_t line) { return readable(trend(line).last, "s"); });
  sheet.add({"trend", "last/first"}, [&](std::size_t line) -> std::string {
    return growth_of(data, shown[line]) ? fixed(trend(line).factor(), 1) : "none";
  });
  out.write(
      {"<h2>Over time <small>the time of a ", noun, ", from the first to the last</small></h2>\n"});
  const Rows rows{out, sheet, Drawing::strips};
  for (std::size_t line = 0; line < shown.size(); ++line) {
    const Series& series = tree.rows[shown[line]].series.at(SeriesOver::visits);
    // The last bucket may not be full.
    const double filled = std::min(series.buckets.back().count / series.buckets.front().count, 1.0);
    const double rest = filled > 0 ? std::ceil(filled * static_cast<double>(series.width)) : 0;
    rows.write(
        line,
        strip(series, series.start_of(series.buckets.size() - 1) + static_cast<long long>(rest),
              noun, 1));
  }
  rows.finish();
}

}  // namespace papiary::detail::html
