#pragma once

// What the counts of a job leave out, where one rank of each node has counted the node's events.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>

#include "papiary/profile/detail/report/report_data.hpp"

namespace papiary::detail {

// The note by which a report tells that it is of such a job.
inline constexpr std::string_view one_rank_reads_for_node =
    "One rank of each node counts the node's events, during its own visits. A rate of them is "
    "missing where that rank may have spent less time than another";

// Whether ranks were in the region which had left the event to another rank.
inline bool was_left_to_others(const ReportData& data, std::size_t row, std::size_t metric) {
  const std::optional<Statistic>& count = data.regions[row].statistics[metric];
  const std::optional<Statistic>& time = data.regions[row].statistics[time_metric];
  return data.metrics[metric].scope == EventScope::node && count && time &&
         count->contributors < time->contributors &&
         std::ranges::count(data.notes, one_rank_reads_for_node) > 0;
}

// Whether some node may have been in the region without its counting rank. Every rank has the first
// row, which is the rest of the run.
inline bool may_lack_nodes(const ReportData& data, std::size_t row, std::size_t metric) {
  const int nodes = data.regions[0].statistics[metric].value_or(Statistic{}).contributors;
  return was_left_to_others(data, row, metric) &&
         data.regions[row].statistics[metric].value_or(Statistic{}).contributors < nodes;
}

// Whether a count may cover clearly less than the slowest rank's time, by which a rate divides.
inline bool may_lack_time(const ReportData& data, std::size_t row, std::size_t metric) {
  const Statistic count = data.regions[row].statistics[metric].value_or(Statistic{});
  const Statistic time = data.regions[row].statistics[time_metric].value_or(Statistic{});
  const bool by_slowest = count.contributors == 1 && count.max_at == time.max_at;
  return was_left_to_others(data, row, metric) && !by_slowest && time.max > 1.05 * time.min;
}

}  // namespace papiary::detail
