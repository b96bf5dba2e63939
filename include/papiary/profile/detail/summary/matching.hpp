#pragma once

// Which regions and metrics of two reports are the same.

#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/summary/values.hpp"

namespace papiary::detail {

// The positions of one thing in two reports.
struct Match {
  std::size_t before;
  std::size_t after;
};

// Values that were measured in different ways cannot be compared.
inline bool is_same_metric(const Metric& a, const Metric& b) noexcept {
  return a.name == b.name && a.units == b.units && a.scope == b.scope && a.instant == b.instant &&
         a.domain == b.domain && a.overhead_subtracted == b.overhead_subtracted;
}

// In the order of the later report.
struct Matching {
  Matching(const Report& earlier, const Report& later)
      : before{earlier},
        after{later},
        kept_before(earlier.regions().size()),
        kept_after(later.regions().size()) {
    for (std::size_t i = 0; i < later.metrics().size(); ++i) {
      for (std::size_t j = 0; j < earlier.metrics().size(); ++j) {
        if (is_same_metric(earlier.metrics()[j], later.metrics()[i])) metrics.push_back({j, i});
      }
    }
    match_regions();
  }

  Report before;
  Report after;
  std::vector<Match> metrics;
  std::vector<Match> regions;
  std::vector<bool> kept_before;  // By row: whether the other report has it too.
  std::vector<bool> kept_after;

 private:
  void match_regions() {
    // Names that were not UTF-8 can be equal once stored. Each is taken once, so they pair in
    // order.
    const auto name_of = [&](std::size_t id) -> std::optional<std::string_view> {
      if (kept_before[id - 1]) return std::nullopt;
      return before.regions()[id - 1].name;
    };
    regions.reserve(kept_after.size());
    std::vector<std::size_t> ancestors{RegionIndex::root};
    for (std::size_t row = 0; row < kept_after.size();) {
      const RegionResult& region = after.regions()[row];
      ancestors.resize(region.depth + 1);
      const std::size_t id = index_of(before).find(ancestors.back(), region.name, name_of);
      if (id == RegionIndex::root) {
        row = data_of(after).ends[row];
        continue;
      }
      ancestors.push_back(id);
      kept_before[id - 1] = kept_after[row] = true;
      regions.push_back({id - 1, row++});
    }
  }
};

// A count that some threads or ranks lack would pass for a change.
inline std::optional<double> comparable_value(const Report& report, std::size_t row,
                                              std::size_t metric) {
  const ReportData& data = data_of(report);
  return lacks_some(data, row, metric) ? std::nullopt : shown_value(data, row, metric);
}

inline std::optional<double> relative_change(std::optional<double> before,
                                             std::optional<double> after) noexcept {
  if (!before || !after) return std::nullopt;
  if (*after == *before) return 0;
  if (*before == 0) return std::copysign(std::numeric_limits<double>::infinity(), *after);
  return (*after - *before) / std::abs(*before);
}

}  // namespace papiary::detail
