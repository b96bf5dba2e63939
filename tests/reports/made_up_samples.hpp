#pragma once

#include <string>
#include <utility>
#include <vector>

#include "papiary/profile/detail/report/samples.hpp"
#include "papiary/profile/report.hpp"

namespace papiary::test {

using SampleCounts = std::vector<std::pair<std::string, double>>;

/// Of a process whose main calls each function. A sample stands for 1/128 s, so that sums are
/// exact.
inline Report with_samples(const SampleCounts& functions, const Metric& event = {"time", "s"}) {
  using detail::single;
  detail::Samples samples = detail::no_samples_of(event);
  const auto add = [&](const std::string& name, std::size_t depth, double count) {
    RegionResult row{name, depth, false, {single(count, 0), single(count / 128, 0)}};
    samples.stacks.rows.push_back(row);
    if (depth == 0) row = {"program", 0, false, row.statistics, RegionKind::library};
    row.statistics.insert(row.statistics.end(), {single(count, 0), single(count / 128, 0)});
    samples.functions.rows.push_back(std::move(row));
  };
  double all = 0;
  for (const auto& function : functions) all += function.second;
  add("main", 0, all);
  for (const auto& [name, count] : functions) add(name, 1, count);
  return detail::make_report({.regions = {.participants = 1},
                              .samples = std::move(samples),
                              .cpu_time = single(all / 128, 0)});
}

/// A function that all ranks share, and so many small ones of the rank's own.
inline Report with_own_functions(int rank, int functions) {
  SampleCounts counts{{"shared", 1000}};
  for (int i = 0; i < functions; ++i)
    counts.emplace_back("f" + std::to_string(rank) + '_' + std::to_string(i), 1 + (i + rank) % 7);
  return with_samples(counts);
}

}  // namespace papiary::test
