#pragma once

// Brings a report of a release before 0.4 up to date. Those had no kinds, and told them by names
// and messages. No other file knows of older releases.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "papiary/profile/detail/report/values.hpp"

namespace papiary::detail::stored {

inline RegionKind kind_by_name(const RegionResult& region) {
  const std::string& name = region.name;
  if (region.depth == 0 && (name == "(whole run)" || name == "(outside regions)"))
    return RegionKind::root;
  if (name == "(starting MPI)") return RegionKind::mpi_start;
  const bool is_wait = name == "papiary::collectively" || name == "papiary::DeferredFailure::check";
  return is_wait || name.starts_with("MPI_") ? RegionKind::mpi_call : RegionKind::work;
}

// How the messages of each kind began.
inline constexpr std::pair<std::string_view, ProblemKind> older_problems[] = {
    {"could not count ", ProblemKind::events},
    {"the group ", ProblemKind::events},
    {"regions with less than ", ProblemKind::events},
    {"the region", ProblemKind::regions},
    {"end_region(", ProblemKind::regions},
    {"regions nested more ", ProblemKind::regions},
    {"there was no memory to record ", ProblemKind::regions},
    {"threads outside every region used", ProblemKind::threads},
    {"the time in MPI is missing", ProblemKind::mpi_time}};

inline constexpr std::pair<std::string_view, Caveat> older_notes[] = {
    {"Workers used", Caveat::unseen_workers},
    {"One rank of each node counts the node's events", Caveat::one_reader_per_node},
    {"The imbalance of a team region's threads is that of their CPU times. Idle threads spin",
     Caveat::spinning_teams}};

inline constexpr std::string_view older_warnings[] = {"Warning: ", "Workers used",
                                                      "Threads outside the team ran"};

template <class Kind, std::size_t Size>
std::optional<Kind> kind_by_start(std::string_view text,
                                  const std::pair<std::string_view, Kind> (&starts)[Size]) {
  for (const auto& [start, kind] : starts) {
    if (text.starts_with(start)) return kind;
  }
  return std::nullopt;
}

// Release 0.2 had no useful times. Its shares in MPI give them, if the ranks ran equally long.
inline std::optional<Statistic> useful_time_from_shares(const ReportData& data) {
  const std::optional<Statistic> share = shown_run_statistic(data, &ReportData::mpi_share);
  if (!share || !data.run_time || data.run_time->min < 0.98 * data.run_time->max)
    return std::nullopt;
  const double run = data.run_time->mean();
  return Statistic{run * (share->contributors - share->sum), run * (1 - share->max),
                   run * (1 - share->min), -1, share->contributors};
}

// Release 0.3 counted MPI_Init as useful, and did not say when it was called. The ranks leave it
// together, so the start-up of each has lasted at least as long as the longest call.
inline void take_start_up_out(ReportData& data) {
  const auto& rows = data.regions.rows;
  const auto row = std::ranges::find(rows, RegionKind::mpi_start, &RegionResult::kind);
  if (row == rows.end() || !data.run_time) return;
  const double longest = max_of(row->statistics[time_metric]);
  const auto after_start_up = [&](Statistic time) {
    time.min = std::max(0.0, time.min - longest);
    time.max = std::max(0.0, time.max - longest);
    time.sum = std::max(time.max, time.sum - longest * time.contributors);
    return time;
  };
  const int ranks = data.run_time->contributors;
  data.start_up_time = Statistic{longest * ranks, longest, longest, 0, ranks};
  if (!is_reduced(data.regions)) return;
  data.time_after_start_up = after_start_up(*data.run_time);
  if (data.useful_time) data.useful_after_start_up = after_start_up(*data.useful_time);
}

inline void bring_up_to_date(ReportData& data) {
  RegionTree& tree = data.regions;
  for (RegionResult& region : tree.rows) region.kind = kind_by_name(region);
  for (Problem& problem : data.problems)
    problem.kind = kind_by_start(problem.message, older_problems).value_or(ProblemKind::other);

  for (const std::string& note : data.notes) {
    if (const auto caveat = kind_by_start(note, older_notes)) tree.caveats.insert(*caveat);
    const auto starts_note = [&](std::string_view start) { return note.starts_with(start); };
    if (std::ranges::any_of(older_warnings, starts_note)) data.warnings.push_back(note);
  }
  const bool of_command = !tree.rows.empty() && tree.rows.front().name == "(whole run)";
  if (of_command || has_problem(data.problems, ProblemKind::threads))
    tree.caveats.insert(Caveat::unseen_workers);

  if (is_reduced(tree) && !data.useful_time) data.useful_time = useful_time_from_shares(data);
  take_start_up_out(data);
  // Release 0.2 gave the kernel's clocks the domain of their set, which has no effect on them.
  for (Metric& metric : tree.metrics) {
    if (metric.domain && is_kernel_clock(metric.name))
      metric.domain = Domain::user | Domain::kernel;
  }
}

}  // namespace papiary::detail::stored
