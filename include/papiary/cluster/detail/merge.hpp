#pragma once

// The arithmetic of a reduction. Nothing here calls MPI.

#include <initializer_list>
#include <optional>
#include <source_location>
#include <utility>

#include "papiary/profile/detail/summary/report_builder.hpp"

namespace papiary::detail {

// A process's report, as the one rank that it is.
inline Report as_rank(const Report& local, int rank) {
  const ReportData& data = data_of(local);
  if (!data.derived.empty()) {
    Site{"reduce", std::source_location::current()}.fail(
        PapiErrc::invalid_argument,
        {data.derived.front(), " is derived, and cannot be added up. Call derive after reduce"});
  }
  const auto of_rank = [&](const std::optional<Statistic>& own) {
    return own ? std::optional{single(own->sum, rank)} : std::nullopt;
  };
  ReportBuilder builder{StatisticsOver::ranks};
  builder.add_participants(1);
  builder.add_run({of_rank(data.run.time), of_rank(mpi_share_of(data))}, data.facts, data.labels);
  builder.add_regions(
      local,
      [&](const Metric& metric, const Statistic& threads) {
        const bool wall_time = metric.name == "time";
        return single(wall_time        ? threads.max
                      : metric.instant ? threads.mean()
                                       : threads.sum,
                      rank);
      },
      rank);
  for (const Problem& problem : local.problems()) builder.add(Problem{problem.message, rank, 1});
  return std::move(builder).finish();
}

template <class Convert>
Report merged(std::initializer_list<const Report*> reports, Convert convert) {
  ReportBuilder builder{StatisticsOver::ranks};
  for (const Report* const report : reports) {
    builder.add_participants(report->participants());
    builder.add_run(data_of(*report).run, data_of(*report).facts, data_of(*report).labels);
    builder.add_regions(*report, convert);
    for (const Problem& problem : report->problems()) builder.add(problem);
  }
  return std::move(builder).finish();
}

inline Report merged(const Report& lower, const Report& higher) {
  return merged({&lower, &higher}, [](const Metric&, const Statistic& ranks) { return ranks; });
}

// The ranks of one node have all read the same counters, so together they are one contributor. The
// largest sum is that of the rank which spent longest in the region.
inline Report once_for_node(const Report& node) {
  return merged({&node}, [](const Metric& metric, const Statistic& ranks) {
    if (metric.scope != EventScope::node) return ranks;
    return single(metric.instant ? ranks.mean() : ranks.max, ranks.max_at);
  });
}

}  // namespace papiary::detail
