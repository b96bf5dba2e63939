#pragma once

// The arithmetic of `reduce` and `merge`. Nothing here calls MPI.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "papiary/profile/detail/report/report_builder.hpp"

namespace papiary::detail {

inline void give_to_rank(Samples& samples, int rank) noexcept {
  for (const SampledTree& kind : sampled_trees) {
    for (RegionResult& row : (samples.*kind.member).rows) {
      for (std::optional<Statistic>& statistic : row.statistics) {
        if (statistic) statistic->max_at = rank;
      }
    }
  }
}

// Adds the statistics that are differences of others. Their least and largest values cannot be
// worked out once the ranks are joined.
inline void add_derived_times(ReportData& process) {
  if (!process.run_time) return;
  const double run = process.run_time->sum;
  const double after_start_up = run - mean_of(process.start_up_time);
  if (process.start_up_time) process.time_after_start_up = single(after_start_up, 0);
  if (!process.mpi_share) return;
  const double in_mpi = run * process.mpi_share->sum;
  process.useful_time = single(run * (1 - process.mpi_share->sum), 0);
  if (process.start_up_time)
    process.useful_after_start_up = single(std::max(0.0, after_start_up - in_mpi), 0);
  process.communication_time = single(std::max(0.0, in_mpi - mean_of(process.mpi_io_time)), 0);
}

inline void give_run_to_rank(ReportData& process, int rank) {
  for (const auto& [name, member] : run_statistics) {
    if (std::optional<Statistic>& value = process.*member) value = single(value->sum, rank);
  }
  process.by_rank.clear();
  for (const RunMember member : statistics_by_rank) {
    if (const std::optional<Statistic>& value = process.*member)
      process.by_rank[name_of(member)] = {rank, 1, {{1, value->sum}}};
  }
  if (const auto& own = process.placement.bindings; !own.empty())
    process.placement = Placement::of_one(own.begin()->second, rank);
}

// A process's report, as a report over one rank.
inline Report as_rank(const Site& site, const Report& local, int rank) {
  const RegionTree& threads = regions_of(local);
  for (const Metric& metric : threads.metrics) {
    if (!metric.derived) continue;
    site.fail(PapiErrc::invalid_argument,
              {metric.name, " is derived, and cannot be added up. Call derive afterwards"});
  }
  const auto of_rank = [&](std::optional<double> value) {
    return value ? std::optional{single(*value, rank)} : std::nullopt;
  };
  ReportData data = data_of(local);
  data.regions.over = StatisticsOver::ranks;
  data.regions.participants = 1;
  add_derived_times(data);
  give_run_to_rank(data, rank);
  for (const char* const own :
       {fact::run_id, fact::rank, fact::job_size, fact::position, fact::position_ms})
    data.facts.erase(own);
  for (Problem& problem : data.problems) problem = {problem.message, rank, 1, problem.kind};
  for (std::size_t row = 0; RegionResult & region : data.regions.rows) {
    if (const auto time = total_of(threads, row, time_metric))
      region.series[SeriesOver::ranks] = {rank, 1, {{1, *time}}};
    for (std::size_t metric = 0; metric < threads.metrics.size(); ++metric)
      region.statistics[metric] = of_rank(total_of(threads, row, metric));
    region.extras.clear();
    for (const ExtraColumn& column : extra_columns) {
      if (const auto value = total_of(threads, row, column.extra))
        region.extras[column.extra] = single(*value, rank);
    }
    ++row;
  }
  if (data.samples) give_to_rank(*data.samples, rank);
  ReportBuilder builder;
  builder.add(data);
  return std::move(builder).finish();
}

inline Report merged(const Report& lower, const Report& higher) {
  ReportBuilder builder;
  builder.add(data_of(lower));
  builder.add(data_of(higher));
  return std::move(builder).finish();
}

// Cuts the sampled trees to their final size. Call it only on the report of all ranks.
inline void trim_samples(Report& report) {
  if (!data_of(report).samples) return;
  ReportData data = data_of(report);
  if (data.samples) trim(*data.samples);
  report = make_report(std::move(data));
}

inline bool has_node_events(const Report& report) {
  return std::ranges::count(report.metrics(), EventScope::node, &Metric::scope) > 0;
}

// The ranks of one node have all read the same counters, so together they are one contributor. The
// largest sum is that of the rank which spent longest in the region.
inline Report once_for_node(const Report& node) {
  ReportData data = data_of(node);
  const std::vector<Metric>& metrics = data.regions.metrics;
  for (RegionResult& region : data.regions.rows) {
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      std::optional<Statistic>& ranks = region.statistics[i];
      if (!ranks || metrics[i].scope != EventScope::node) continue;
      ranks = single(metrics[i].instant ? ranks->mean() : ranks->max, ranks->max_at);
    }
  }
  return make_report(std::move(data));
}

}  // namespace papiary::detail
