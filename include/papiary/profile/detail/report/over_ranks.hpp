#pragma once

// The arithmetic of `reduce` and `merge`. Nothing here calls MPI.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "papiary/profile/detail/report/report_builder.hpp"

namespace papiary::detail {

// A process's report, as a report over one rank.
inline Report as_rank(const Site& site, const Report& local, int rank) {
  const ReportData& threads = data_of(local);
  if (!threads.derived.empty()) {
    site.fail(
        PapiErrc::invalid_argument,
        {threads.derived.front(), " is derived, and cannot be added up. Call derive afterwards"});
  }
  const auto of_rank = [&](std::optional<double> value) {
    return value ? std::optional{single(*value, rank)} : std::nullopt;
  };
  ReportData data = threads;
  data.over = StatisticsOver::ranks;
  data.participants = 1;
  for (const auto& [name, member] : run_statistics) {
    if (std::optional<Statistic>& value = data.*member) value = of_rank(value->sum);
  }
  if (data.run_time && data.mpi_share)
    data.useful_time = of_rank(data.run_time->sum * (1 - data.mpi_share->sum));
  for (const char* const own :
       {fact::run_id, fact::rank, fact::job_size, fact::position, fact::position_ms})
    data.facts.erase(own);
  for (Problem& problem : data.problems) problem = {problem.message, rank, 1};
  data.series[by_rank].assign(data.regions.size(), {});
  for (std::size_t row = 0; row < data.regions.size(); ++row) {
    if (const auto time = total_of(threads, row, time_metric))
      data.series[by_rank][row] = {rank, 1, {{1, *time}}};
    for (std::size_t metric = 0; metric < data.metrics.size(); ++metric) {
      data.regions[row].statistics[metric] = of_rank(total_of(threads, row, metric));
    }
  }
  for (std::size_t extra = 0; extra < extra_count; ++extra) {
    if (lacks_extra(threads, extra)) continue;
    data.extras[extra].resize(data.regions.size());
    for (std::size_t row = 0; row < data.regions.size(); ++row) {
      data.extras[extra][row] = of_rank(total_of(threads, row, column_of_extra(threads, extra)));
    }
  }
  ReportBuilder builder{StatisticsOver::ranks};
  builder.add(data);
  return std::move(builder).finish();
}

inline Report merged(const Report& lower, const Report& higher) {
  ReportBuilder builder{StatisticsOver::ranks};
  builder.add(data_of(lower));
  builder.add(data_of(higher));
  return std::move(builder).finish();
}

inline bool has_node_events(const Report& report) {
  return std::ranges::count(report.metrics(), EventScope::node, &Metric::scope) > 0;
}

// The ranks of one node have all read the same counters, so together they are one contributor. The
// largest sum is that of the rank which spent longest in the region.
inline Report once_for_node(const Report& node) {
  ReportData data = data_of(node);
  for (RegionResult& region : data.regions) {
    for (std::size_t i = 0; i < data.metrics.size(); ++i) {
      std::optional<Statistic>& ranks = region.statistics[i];
      if (!ranks || data.metrics[i].scope != EventScope::node) continue;
      ranks = single(data.metrics[i].instant ? ranks->mean() : ranks->max, ranks->max_at);
    }
  }
  return make_report(std::move(data));
}

}  // namespace papiary::detail
