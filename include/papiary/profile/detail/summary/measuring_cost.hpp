#pragma once

// How much of the run measuring itself has taken.

#include <algorithm>
#include <cstddef>
#include <set>
#include <string>
#include <vector>

#include "papiary/profile/detail/recording/node.hpp"
#include "papiary/profile/detail/report/report_builder.hpp"

namespace papiary::detail {

// An estimate of the nanoseconds that the node's thread has spent on entering and leaving it.
// Polls are left out: most are made while waiting, and a slower poll makes the wait no longer.
inline double measuring_cost(const Plan& plan, const Node& node, const Tally& tally) noexcept {
  if (node.role == MpiRole::polls) return 0;
  const bool only_timed = plan.only_times_mpi_calls && node.kind == RegionKind::mpi_call;
  const double each =
      only_timed ? plan.timed_call_nanoseconds : plan.costs_with(tally.groups).nanoseconds;
  return tally.visits * each + static_cast<double>(node.team_upkeep);
}

// The costs of one thread.
struct MeasuringCosts {
  double total = 0;
  std::vector<double> by_region;

  void add(std::size_t region, double nanoseconds) {
    by_region.resize(std::max(by_region.size(), region + 1));
    by_region[region] += nanoseconds;
    total += nanoseconds;
  }
};

// The note has no figure, and its regions are sorted by name, so that ranks give the same note.
inline void note_costly_measuring(ReportBuilder& builder, const Plan& plan, MeasuringCosts costs,
                                  double run_nanoseconds) {
  constexpr double noticeable = 1e6;
  constexpr std::size_t most_named = 3;
  if (costs.total <= std::max(run_nanoseconds / 20, noticeable)) return;
  std::set<std::string> paths;
  bool has_marks = false;
  bool counts_in_mpi = false;
  while (paths.size() < most_named) {
    const auto dearest = std::ranges::max_element(costs.by_region);
    if (!paths.empty() && *dearest < costs.total / 10) break;
    const auto region = static_cast<std::size_t>(dearest - costs.by_region.begin());
    paths.insert(builder.regions.path(region));
    const bool is_call = builder.regions.result(region).kind == RegionKind::mpi_call;
    has_marks = has_marks || !is_call;
    counts_in_mpi = counts_in_mpi || (is_call && builder.regions.has(region, first_event_metric));
    *dearest = 0;
  }
  std::string names;
  for (const std::string& path : paths) add_to_list(names, ", ", concat({"\"", path, "\""}));
  std::string warning = "Warning: measuring took over 5% of the run, above all in " + names;
  const auto say = [&](bool applies, std::string_view what) {
    if (applies) warning += what;
  };
  say(!has_marks, ". Short calls seem slower than they are");
  say(has_marks, ". Mark fewer and longer visits");
  say(has_marks && !plan.groups.empty(), ", or count fewer events");
  say(counts_in_mpi, ". Without PAPI_EVENTS, MPI calls are only timed");
  say(!plan.subtracts && (has_marks || counts_in_mpi),
      ". PAPIARY_SUBTRACT_OVERHEAD=1 takes the cost of reading out of the regions' values");
  builder.add_warning(warning);
}

}  // namespace papiary::detail
