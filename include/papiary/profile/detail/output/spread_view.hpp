#pragma once

// The regions whose time differs most between ranks or threads.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "papiary/profile/detail/output/remarks.hpp"
#include "papiary/profile/detail/output/sheet.hpp"

namespace papiary::detail {

struct SpreadView {
  SpreadView(const Report& report, std::size_t top) {
    const ReportData& data = data_of(report);
    std::vector<double> ranges(data.regions.size(), -1);
    for (std::size_t row = 0; row < ranges.size(); ++row) {
      const std::optional<Statistic> time = load_of(data, row);
      if (time && time->contributors > 1 && time->max >= time->min)
        ranges[row] = time->max - time->min;
    }
    for (const std::size_t row : ranked(ranges, top)) {
      if (ranges[row] < 0) break;
      std::string path = path_of(report, row, " / ");
      if (!is_reduced(data) && team_cpu_of(data, row)) path += " (CPU time)";
      sheet.lines.push_back({path, 0, gaps(data, row)});
      rows.push_back(row);
      times.push_back(load_of(data, row).value_or(Statistic{}));
    }
    sheet.add({"time", "least"}, [&](std::size_t line) { return readable(times[line].min, "s"); });
    sheet.add({"", "mean"}, [&](std::size_t line) { return readable(times[line].mean(), "s"); });
    sheet.add({"", "most"}, [&](std::size_t line) { return readable(times[line].max, "s"); });
    sheet.add({"imbalance", "max/mean"},
              [&](std::size_t line) { return fixed(times[line].imbalance(), 2); });
    sheet.add({"slowest", ""},
              [&](std::size_t line) { return participant(data, times[line].max_at); });
  }

  Sheet sheet;
  std::vector<std::size_t> rows;  // These two by line.
  std::vector<Statistic> times;
};

}  // namespace papiary::detail
