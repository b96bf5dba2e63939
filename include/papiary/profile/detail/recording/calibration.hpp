#pragma once

// Measures what measuring costs, with real regions on the thread that makes the profiler.

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "papiary/annotate.hpp"
#include "papiary/profile/detail/recording/mpi_visits.hpp"
#include "papiary/profile/detail/report/values.hpp"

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
inline double median_step(std::vector<double> totals) {
  for (std::size_t i = totals.size() - 1; i > 0; --i) totals[i] -= totals[i - 1];
  return std::max(0.0, median_of(std::move(totals)));
}

template <class Step>
double nanoseconds_taken(Step step) {
  const long long start = nanoseconds_of(CLOCK_MONOTONIC);
  step();
  return static_cast<double>(nanoseconds_of(CLOCK_MONOTONIC) - start);
}

// Fills the `costs` of visits that read what the log counts now.
inline void calibrate(ProfilerState& profiler, ThreadLog& log, VisitCosts& costs) {
  constexpr int rounds = 21;
  Plan& plan = profiler.plan;
  const std::size_t slots = plan.slots.size();
  costs = {std::vector<long long>(slots), std::vector<long long>(slots)};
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
    if (log.record.out_of_memory) throw std::bad_alloc{};
    const Node& first = *log.record.root->next;
    record(first, empty);
    record(*first.next, outer);
  }
  log.start_over();

  constexpr double visits_in_a_round = 3;
  costs.nanoseconds = median_of(visiting) / visits_in_a_round;
  plan.timed_call_nanoseconds = median_of(timing);
  for (std::size_t i = 0; i < slots; ++i) {
    if (!plan.has_overhead(i) || (plan.slots[i].group & tally.groups) == 0) continue;
    const double inside = median_step(empty[i]);
    plan.metrics[i].overhead = i == time_metric ? inside / 1e9 : inside;
    plan.metrics[i].overhead_subtracted = plan.subtracts;
    costs.inside[i] = static_cast<long long>(inside);
    costs.around[i] = static_cast<long long>(std::max(0.0, median_step(outer[i]) - inside));
  }
}

// Makes the calling thread the profiler's own. Events that are not the thread's can be slow to
// read, so they start after the calibration.
inline void start_own_thread(ProfilerState& profiler, Meter::OnRefusal on_refusal) {
  Plan& plan = profiler.plan;
  ThreadLog& log = join(Lock{}, profiler, 0);
  const auto start = [&](Groups groups) {
    log.with_recorder([&](Recorder& own) { own.meter.start(groups, on_refusal); });
  };
  calibrate(profiler, log, plan.timed_visit);
  plan.counted_visit = plan.timed_visit;
  start(plan.per_thread);
  if (plan.per_thread != clock_group) calibrate(profiler, log, plan.counted_visit);
  start(~Groups{});
}

}  // namespace papiary::detail
