#pragma once

// The page's drawings of a region's time over ranks or threads, and over its visits.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/html_table.hpp"
#include "papiary/profile/detail/output/plot.hpp"
#include "papiary/profile/detail/report/trend.hpp"

namespace papiary::detail::html {

// A bar for each bucket, as high as its mean.
struct SeriesPlot {
  // The time axis reaches `most` too.
  SeriesPlot(const Series& drawn, const AxisItems& along, double most)
      : series{drawn}, places{along}, time{std::max(most, highest_of(drawn))} {
    for (std::size_t i = 0; i < series.buckets.size(); ++i) {
      const long long start = series.start_of(i);
      const long long end = std::min(start + series.width, places.count);
      if (!(series.buckets[i].count > 0) || end <= start) continue;
      const double mean = series.buckets[i].mean();
      plot.add_bar({places.at(start), 0}, {places.at(end), time.at(mean)}, "plain",
                   concat({places.name(start, end), ": ", readable(mean, "s")}));
    }
  }

  static double highest_of(const Series& series) noexcept {
    double highest = 0;
    for (const Series::Bucket& bucket : series.buckets) {
      if (bucket.count > 0) highest = std::max(highest, bucket.mean());
    }
    return highest;
  }

  void add_level(long long start, long long end, double seconds) {
    plot.add_line({places.at(start), time.at(seconds)},
                  {places.at(std::min(end, places.count)), time.at(seconds)}, "level");
  }

  void write(Output& out, std::string_view path, std::string_view up,
             std::string_view figures) const {
    constexpr long long most_in_half_width = 64;
    out.write(
        {places.count > most_in_half_width * series.width ? "<figure class=\"wide\">" : "<figure>",
         "<h3>", text(path), "</h3>\n", plot.between(places.axis(series.width), time.titled(up)),
         "<figcaption>", text(figures), "</figcaption></figure>\n"});
  }

  const Series& series;
  AxisItems places;
  TimeAxis time;
  Plot plot{Plot::low};
};

class RegionPlots {
 public:
  // The rows that the verdict has `named` come first.
  RegionPlots(Output& out, const ReportData& data, const Shares& shares,
              const std::vector<std::size_t>& named)
      : out_{out}, data_{data}, shares_{shares}, named_{named} {}

  // The regions whose time differs most between ranks or threads.
  void write_spread() const {
    std::vector<double> ranges(tree_.rows.size(), -1);
    for (std::size_t row = 0; row < ranges.size() && tree_.participants > 1; ++row) {
      const std::optional<Statistic> time = load_of(tree_, row);
      if (!time || !(time->max >= time->min)) continue;
      const bool is_of_several = is_reduced(tree_) || time->contributors > 1;
      const bool is_large = shares_.share(time->max * rank_count(tree_)) >= least_share;
      const double least = least_of_ranks(*time, rank_count(tree_));
      if (is_named(row) || (is_of_several && is_large)) ranges[row] = time->max - least;
    }
    const std::vector<std::size_t> rows = chosen(ranges);
    if (rows.empty()) return;
    out_.write({"<h2>Spread over ", text_of(tree_.over), "</h2>\n"});
    for (const std::size_t row : rows) {
      if (series_of(tree_.rows[row], SeriesOver::ranks) == nullptr) return write_ranges(rows);
    }
    out_.write({"<div class=\"plots\">\n"});
    for (const std::size_t row : rows) write_over_ranks(row);
    out_.write({"</div>\n"});
  }

  // The regions that grow, and then the largest.
  void write_over_time() const {
    std::vector<double> weights(tree_.rows.size(), -1);
    for (std::size_t row = 0; row < weights.size(); ++row) {
      const double share = shares_.share(shares_.of[row]);
      if (is_named(row) ? series_of(tree_.rows[row], SeriesOver::visits) != nullptr
                        : share >= least_share && trend_of(tree_, row))
        weights[row] = share + (growth_of(data_, row) ? 1 : 0);
    }
    const std::vector<std::size_t> rows = chosen(weights);
    if (rows.empty()) return;
    out_.write({"<h2>Over time</h2>\n<div class=\"plots\">\n"});
    for (const std::size_t row : rows) write_over_visits(row);
    out_.write({"</div>\n"});
  }

 private:
  static constexpr double least_share = 0.01;

  [[nodiscard]] bool is_named(std::size_t row) const {
    return std::find(named_.begin(), named_.end(), row) != named_.end();
  }

  // A row with a negative weight cannot be drawn.
  [[nodiscard]] std::vector<std::size_t> chosen(std::vector<double> weights) const {
    constexpr std::size_t most = 6;
    std::vector<std::size_t> rows;
    const auto take = [&](std::size_t row) {
      if (weights[row] >= 0) rows.push_back(row);
      weights[row] = -1;
    };
    for (const std::size_t row : named_) take(row);
    for (const std::size_t row : ranked(weights, most)) {
      if (rows.size() < most) take(row);
    }
    return rows;
  }

  [[nodiscard]] Statistic load(std::size_t row) const {
    return load_of(tree_, row).value_or(Statistic{});
  }

  void write_over_ranks(std::size_t row) const {
    const Statistic time = load(row);
    const Series& series = tree_.rows[row].series.at(SeriesOver::ranks);
    SeriesPlot bars{series, ranks_along(tree_, series), time.max};
    bars.add_level(0, bars.places.count, time.mean());
    const bool hides_most = series.width > 1 && time.max_at >= 0;
    if (hides_most)
      bars.plot.add_dot({bars.places.at(time.max_at), bars.time.at(time.max)},
                        participant(tree_, time.max_at));
    std::string figures = concat({series.width > 1 ? "Of single ranks: least " : "Least ",
                                  readable(time.min, "s"), ", mean ", readable(time.mean(), "s"),
                                  " (the line), most ", readable(time.max, "s"), " on ",
                                  participant(tree_, time.max_at), hides_most ? " (the dot)" : "",
                                  ": ", fixed(time.imbalance(), 2), " times the mean"});
    add_to_list(figures, "; ", missing_values_remark(tree_, row));
    bars.write(out_, path_of(tree_, row, " / "), "time", figures + ".");
  }

  // Draws only the least, mean and largest time, for a report that lacks each thread's or rank's
  // own.
  void write_ranges(const std::vector<std::size_t>& rows) const {
    Sheet sheet{.name_title = name_title_of(tree_)};
    double most = 1e-9;
    for (const std::size_t row : rows) {
      std::string path = path_of(tree_, row, " / ");
      if (!is_reduced(tree_) && team_cpu_of(tree_, row)) path += " (CPU time)";
      sheet.lines.push_back({path, 0, missing_values_remark(tree_, row)});
      most = std::max(most, load(row).max);
    }
    const auto at = [&](std::size_t line) { return load(rows[line]); };
    sheet.add({"time", "least"}, [&](std::size_t line) { return readable(at(line).min, "s"); });
    sheet.add({"", "mean"}, [&](std::size_t line) { return readable(at(line).mean(), "s"); });
    sheet.add({"", "most"}, [&](std::size_t line) { return readable(at(line).max, "s"); });
    sheet.add({"imbalance", "max/mean"},
              [&](std::size_t line) { return fixed(at(line).imbalance(), 2); });
    sheet.add({"most on", ""},
              [&](std::size_t line) { return participant(tree_, at(line).max_at); });
    Bars bars{"least, mean and most", readable(most, "s")};
    for (const std::size_t row : rows) {
      const Statistic time = load(row);
      bars.drawings.push_back(
          concat({bar(time.min / most, time.max / most), R"(<b class="mark" style="left:)",
                  length(time.mean() / most), "\"></b>"}));
    }
    Table{out_, sheet, bars}.write();
  }

  // The last bucket may not be full.
  static long long visits_in(const Series& series) noexcept {
    const double filled = std::min(series.buckets.back().count / series.buckets.front().count, 1.0);
    const double rest = filled > 0 ? std::ceil(filled * static_cast<double>(series.width)) : 1;
    return series.start_of(series.buckets.size() - 1) + static_cast<long long>(rest);
  }

  void write_over_visits(std::size_t row) const {
    const std::string noun = is_mpi_call(tree_, row) ? "call" : "visit";
    const Series& series = tree_.rows[row].series.at(SeriesOver::visits);
    SeriesPlot bars{series, {noun, visits_in(series), 1}, 0};
    std::string figures;
    if (const std::optional<Trend> trend = trend_of(tree_, row)) {
      bars.add_level(series.first, series.start_of(Trend::buckets_of_end), trend->first);
      bars.add_level(series.start_of(trend->buckets - Trend::buckets_of_end),
                     series.start_of(trend->buckets), trend->last);
      figures = concat({"Each line is the median of three bars: ", readable(trend->first, "s"),
                        " at first and ", readable(trend->last, "s"), " at last."});
      if (growth_of(data_, row)) figures += " So " + growth_remark(trend->factor()) + ".";
    }
    const bool is_mean = contributors_of(tree_, row, time_metric) > 1;
    bars.write(out_, path_of(tree_, row, " / "),
               concat({"time of a ", noun, is_mean ? ", mean of the " + text_of(tree_.over) : ""}),
               figures);
  }

  Output& out_;
  const ReportData& data_;
  const RegionTree& tree_ = data_.regions;
  const Shares& shares_;
  const std::vector<std::size_t>& named_;
};

}  // namespace papiary::detail::html
