#pragma once

// What `papiary run` has found by sampling. A row's value includes those of the rows inside it.

#include <cstddef>
#include <string>
#include <vector>

#include "papiary/profile/detail/report/region_tree.hpp"

namespace papiary::detail {

// A function's figures cannot be had from the stacks once those are reduced: the rank that has most
// of one stack need not have most of the function. So each rank sums them up beforehand.
struct Samples {
  RegionTree stacks{};      // Each caller, and inside it its callees.
  RegionTree functions{};   // Each library, inside it its functions, and inside those their lines.
  RegionTree call_sites{};  // Each MPI call, inside it its callers, and inside those their lines.

  bool operator==(const Samples&) const = default;
};

// Every tree starts with the number of samples, and the CPU time or events that they stand for.
inline constexpr std::size_t samples_metric = calls_metric;
inline constexpr std::size_t sampled_metric = time_metric;
// Among the functions, those two are of their own code, and these two include the callees.
inline constexpr std::size_t samples_with_callees_metric = 2;
inline constexpr std::size_t with_callees_metric = 3;
// In a program with OpenMP: a function's own time on the thread that has most of it, beyond the
// mean of the team's other threads.
inline constexpr std::size_t thread_excess_metric = 4;
// Among the call sites: a call's recorded time, which the samples divide among its callers.
inline constexpr std::size_t call_time_metric = 2;

struct SampledTree {
  RegionTree Samples::* member;
  const char* name;  // In JSON and CSV.
  std::size_t metrics;
};

inline constexpr SampledTree sampled_trees[] = {{&Samples::stacks, "stacks", 2},
                                                {&Samples::functions, "functions", 5},
                                                {&Samples::call_sites, "call_sites", 3}};

// The trees of one process, without rows.
inline Samples no_samples_of(const Metric& sampled) {
  const RegionTree columns{.participants = 1, .metrics = {{.name = "samples"}, sampled}};
  Samples samples{columns, columns, columns};
  samples.functions.metrics.push_back({.name = "samples_with_callees"});
  samples.functions.metrics.push_back({.name = "with_callees", .units = sampled.units});
  samples.functions.metrics.push_back({.name = "thread_excess", .units = "s"});
  samples.call_sites.metrics.push_back({.name = "call_time", .units = "s"});
  return samples;
}

inline const Metric& sampled_event(const Samples& samples) noexcept {
  return samples.stacks.metrics[sampled_metric];
}

// Whether the samples are of CPU time.
inline bool are_of_time(const Samples& samples) noexcept {
  return sampled_event(samples).units == "s";
}

}  // namespace papiary::detail
