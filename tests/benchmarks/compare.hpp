#pragma once

// Times two things in turns, so that the machine's load falls on both alike.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <vector>

namespace papiary::test {

template <class Step>
double seconds_of(int calls, Step& step) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < calls; ++i) step();
  return std::chrono::duration<double>{std::chrono::steady_clock::now() - start}.count() / calls;
}

/// Reports the time of one `subject()` and, as `ratio`, its median ratio to `baseline()`.
template <class Baseline, class Subject>
void compare(benchmark::State& state, int calls, Baseline baseline, Subject subject) {
  std::vector<double> ratios;
  for ([[maybe_unused]] auto turn : state) {
    const double before = seconds_of(calls, baseline);
    const double seconds = seconds_of(calls, subject);
    ratios.push_back(2 * seconds / (before + seconds_of(calls, baseline)));
    state.SetIterationTime(seconds);
  }
  std::ranges::sort(ratios);
  state.counters["ratio"] = {ratios[ratios.size() / 2], benchmark::Counter::kAvgThreads};
}

template <class Run>
auto* add_comparison(const std::string& name, int turns, Run run) {
  return benchmark::RegisterBenchmark(name.c_str(), run)->Iterations(turns)->UseManualTime();
}

}  // namespace papiary::test
