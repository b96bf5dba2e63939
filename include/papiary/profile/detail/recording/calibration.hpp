#pragma once

// Measures what measuring costs, with real regions on the thread that makes the profiler.

#include <algorithm>
#include <cstddef>
#include <vector>

#include "papiary/profile/detail/summary/snapshot.hpp"
#include "papiary/profile/region.hpp"

namespace papiary::detail {

// It leaves three nodes: an empty region, then one around another.
[[gnu::noinline]] inline void visit_calibration_regions(ProfilerState& profiler) noexcept {
  {
    const Region empty = RegionAccess::enter(profiler, "empty");
  }
  const Region outer = RegionAccess::enter(profiler, "outer");
  const Region inner = RegionAccess::enter(profiler, "inner");
}

// The median, since a first visit or an interrupt makes one sample far larger than the rest.
inline double median_step(std::vector<double> totals) {
  for (std::size_t i = totals.size() - 1; i > 0; --i) totals[i] -= totals[i - 1];
  std::ranges::sort(totals);
  return std::max(0.0, totals[totals.size() / 2]);
}

inline void calibrate(ProfilerState& profiler, bool subtract) {
  constexpr int rounds = 21;
  ThreadLog& log = *profiler.logs.front();
  const std::size_t width = profiler.metrics.size();
  std::vector<std::vector<double>> empty(width);
  std::vector<std::vector<double>> outer(width);
  std::vector<double> values(width);
  const auto record = [&](const Node& node, std::vector<std::vector<double>>& series) {
    take_snapshot(node, values);
    for (std::size_t i = 0; i < width; ++i) series[i].push_back(values[i]);
  };
  for (int round = 0; round < rounds; ++round) {
    visit_calibration_regions(profiler);
    if (log.out_of_memory) throw std::bad_alloc{};
    const Node& first = *log.root->next;
    record(first, empty);
    record(*first.next, outer);
  }
  log.forget_regions();

  profiler.costs.resize(width);
  for (std::size_t i = time_metric; i < width; ++i) {
    Metric& metric = profiler.metrics[i];
    // What a process or a node counts in an empty region is the work of others.
    if (metric.instant || metric.scope != EventScope::thread) continue;
    const double inside = median_step(empty[i]);
    metric.overhead = inside;
    metric.overhead_subtracted = subtract;
    if (subtract) profiler.costs[i] = {inside, std::max(0.0, median_step(outer[i]) - inside)};
  }
}

}  // namespace papiary::detail
