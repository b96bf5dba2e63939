#pragma once

// Measures what measuring costs, with real regions on the thread that makes the profiler.

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "papiary/annotate.hpp"
#include "papiary/profile/detail/recording/mpi_visits.hpp"

namespace papiary::detail {

// Makes three nodes: an empty region, then one around another.
[[gnu::noinline]] inline void visit_calibration_regions(const Marker& profiler) noexcept {
  {
    const Region empty = RegionAccess::enter(&profiler, "empty");
  }
  const Region outer = RegionAccess::enter(&profiler, "outer");
  const Region inner = RegionAccess::enter(&profiler, "inner");
}

// The median, since a first visit or an interrupt makes one sample far larger than the rest.
inline double median_of(std::vector<double> samples) {
  std::ranges::sort(samples);
  return std::max(0.0, samples[samples.size() / 2]);
}

inline double median_step(std::vector<double> totals) {
  for (std::size_t i = totals.size() - 1; i > 0; --i) totals[i] -= totals[i - 1];
  return median_of(std::move(totals));
}

template <class Step>
double nanoseconds_taken(Step step) {
  const long long start = nanoseconds_of(CLOCK_MONOTONIC);
  step();
  return static_cast<double>(nanoseconds_of(CLOCK_MONOTONIC) - start);
}

// Call this while only the thread's own events count: other events can be slow to read.
inline void calibrate(ProfilerState& profiler, ThreadLog& log) {
  constexpr int rounds = 21;
  Plan& plan = profiler.plan;
  const std::size_t slots = plan.slots.size();
  plan.cost_inside.assign(slots, 0);
  plan.cost_around.assign(slots, 0);
  std::vector<std::vector<double>> empty(slots);
  std::vector<std::vector<double>> outer(slots);
  std::vector<double> visiting;
  std::vector<double> timing;
  Tally tally;
  const auto record = [&](const Node& node, std::vector<std::vector<double>>& series) {
    node.totals.copy_to(tally, plan, 0);
    for (std::size_t i = 0; i < slots; ++i) series[i].push_back(tally.values[i]);
  };
  for (int round = 0; round < rounds; ++round) {
    const ProfilerMarker marker = marker_of(&profiler);
    visiting.push_back(nanoseconds_taken([&] { visit_calibration_regions(marker); }));
    timing.push_back(
        nanoseconds_taken([&] { enter_mpi_call(marker, "timed", MpiRole::polls).end({}); }));
    if (log.out_of_memory) throw std::bad_alloc{};
    const Node& first = *log.root().next;
    record(first, empty);
    record(*first.next, outer);
  }
  log.with_recorder([](Recorder& own) {
    own.tree = NodeTree{own.plan.slots.size()};
    own.stack.restart(own.tree.root());
  });

  constexpr double visits_in_a_round = 3;
  plan.visit_nanoseconds = median_of(visiting) / visits_in_a_round;
  plan.timed_call_nanoseconds = median_of(timing);
  for (std::size_t i = 0; i < slots; ++i) {
    if (!plan.has_overhead(i) || (plan.slots[i].group & tally.groups) == 0) continue;
    const double inside = median_step(empty[i]);
    plan.metrics[i].overhead = i == time_metric ? inside / 1e9 : inside;
    plan.metrics[i].overhead_subtracted = plan.subtracts;
    plan.cost_inside[i] = static_cast<long long>(inside);
    plan.cost_around[i] = static_cast<long long>(std::max(0.0, median_step(outer[i]) - inside));
  }
}

}  // namespace papiary::detail
