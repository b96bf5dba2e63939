#pragma once

// What a table shows for each region, before it is laid out.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/readable.hpp"

namespace papiary::detail::table {

struct Column {
  std::string title;
  std::string subtitle;
  bool left_aligned;
  std::function<std::string(const RegionResult&)> cell;
};

inline constexpr const char* missing = "-";

inline const char* participant(const Report& report) noexcept {
  return report.over() == StatisticsOver::ranks ? "rank" : "thread";
}

// An event's title: its name without prefixes or, if that is long or not its alone, its number.
inline std::string label(const Report& report, std::size_t metric) {
  constexpr std::size_t widest = 14;
  const auto short_name = [](const Metric& other) { return without_prefixes(other.name); };
  const std::string_view name = short_name(report.metrics()[metric]);
  std::string text = printable(name);
  if (width_of(text) <= widest && std::ranges::count(report.metrics(), name, short_name) == 1) {
    return text;
  }
  return concat({"[", std::to_string(metric - first_event_metric + 1), "]"});
}

// The means of ranks add up to their parent's. Of threads, the slowest is shown.
inline std::optional<double> shown_time(const Report& report, const RegionResult& region) {
  const std::optional<Statistic>& time = region.statistics[time_metric];
  if (!time) return std::nullopt;
  return report.over() == StatisticsOver::ranks ? time->mean() : time->max;
}

// The time that shares are of: the regions at the top or, where one is still open, those in it.
inline double whole_time(const Report& report) {
  double whole = 0;
  std::size_t skip_below = std::string::npos;
  for (const RegionResult& region : report.regions()) {
    if (region.depth > skip_below) continue;
    const std::optional<double> time = shown_time(report, region);
    whole += time.value_or(0);
    skip_below = time ? region.depth : std::string::npos;
  }
  return whole;
}

inline std::string share_cell(std::optional<double> time, double whole) {
  if (!time || !(whole > 0)) return missing;
  constexpr std::size_t width = 10;
  const double share = *time / whole;
  std::string bar(static_cast<std::size_t>(std::lround(std::clamp(share, 0.0, 1.0) * width)), '#');
  bar.resize(width, '.');
  const std::string percent = fixed(100 * share, 0);
  return bar + std::string(4 - std::min<std::size_t>(3, percent.size()), ' ') + percent + '%';
}

inline std::string imbalance_cell(const Report& report, const std::optional<Statistic>& time) {
  if (!time || time->contributors < 2) return missing;
  std::string ratio = fixed(time->imbalance(), 2);
  if (time->imbalance() < 1.05) return ratio;
  return concat({ratio, " ", participant(report), " ", decimal(time->max_at)});
}

inline ThreadSpread spread_of(const Report& report, const RegionResult& region) {
  return detail::spread_of(data_of(report),
                           static_cast<std::size_t>(&region - report.regions().data()));
}

// Whether the time of some region is that of several threads of one process.
inline bool has_teams(const Report& report) {
  return std::ranges::any_of(report.regions(), [&](const RegionResult& region) {
    const std::optional<Statistic> all = spread_of(report, region).time;
    const std::optional<Statistic>& time = region.statistics[time_metric];
    return all && time &&
           all->sum > (report.over() == StatisticsOver::ranks ? time->sum : time->max) * 1.000001;
  });
}

// What the slowest thread's time hides: that of all a process's threads, and their worst imbalance.
inline Column threads_column(const Report& report) {
  const bool ranks = report.over() == StatisticsOver::ranks;
  return {"all threads", ranks ? "time  imb." : "time", false,
          [&report, ranks](const RegionResult& region) -> std::string {
            const auto [time, imbalance] = spread_of(report, region);
            if (!time || !imbalance) return missing;
            return readable(time->mean(), "s") + (ranks ? "  " + fixed(imbalance->max, 2) : "");
          }};
}

inline Column total_column(const Report& report, std::size_t position, std::string title) {
  const Metric& metric = report.metrics()[position];
  return {std::move(title), metric.instant ? "mean" : "total", false,
          [&metric, position](const RegionResult& region) -> std::string {
            const std::optional<Statistic>& value = region.statistics[position];
            if (!value) return missing;
            return readable(metric.instant ? value->mean() : value->sum, metric.units);
          }};
}

inline std::optional<std::size_t> first_named(const Report& report,
                                              std::initializer_list<std::string_view> names) {
  for (std::size_t i = first_event_metric; i < report.metrics().size(); ++i) {
    const Metric& metric = report.metrics()[i];
    if (!metric.instant && std::ranges::count(names, metric.name) > 0) return i;
  }
  return std::nullopt;
}

inline Column ipc_column(std::size_t instructions, std::size_t cycles) {
  return {"IPC", "", false, [=](const RegionResult& region) -> std::string {
            const std::optional<Statistic>& above = region.statistics[instructions];
            const std::optional<Statistic>& below = region.statistics[cycles];
            const bool comparable = above && below && above->contributors == below->contributors;
            return comparable && below->sum > 0 ? fixed(above->sum / below->sum, 2) : missing;
          }};
}

inline std::vector<Column> columns_of(const Report& report) {
  const double whole = whole_time(report);
  std::vector<Column> columns{
      total_column(report, calls_metric, "calls"),
      {"time", report.over() == StatisticsOver::ranks ? "mean" : "max", false,
       [&report](const RegionResult& region) -> std::string {
         const std::optional<double> time = shown_time(report, region);
         return time ? readable(*time, "s") : missing;
       }},
      {"share", "of time", true, [&report, whole](const RegionResult& region) {
         return share_cell(shown_time(report, region), whole);
       }}};
  if (report.participants() > 1) {
    columns.push_back({"imbalance", "max/mean", true, [&report](const RegionResult& region) {
                         return imbalance_cell(report, region.statistics[time_metric]);
                       }});
  }
  if (has_teams(report)) columns.push_back(threads_column(report));
  for (std::size_t i = first_event_metric; i < report.metrics().size(); ++i) {
    columns.push_back(total_column(report, i, label(report, i)));
  }
  const auto instructions = first_named(
      report, {"PAPI_TOT_INS", "perf::INSTRUCTIONS", "perf::PERF_COUNT_HW_INSTRUCTIONS"});
  const auto cycles = first_named(report, {"PAPI_TOT_CYC", "perf::CYCLES", "perf::CPU-CYCLES",
                                           "perf::PERF_COUNT_HW_CPU_CYCLES"});
  if (instructions && cycles) columns.push_back(ipc_column(*instructions, *cycles));
  return columns;
}

}  // namespace papiary::detail::table
