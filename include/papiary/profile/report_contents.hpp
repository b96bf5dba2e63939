#pragma once

/// @file
/// The parts of a `Report`.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "papiary/papi/event_traits.hpp"
#include "papiary/papi/settings.hpp"
#include "papiary/printing.hpp"
#include "papiary/profile/region_result.hpp"
#include "papiary/profile/statistic.hpp"

namespace papiary {

/// One column of a report: "calls", "time" or an event.
struct Metric {
  std::string name{};                     ///< An event's name, or "calls" or "time".
  std::string units{};                    ///< As in "s" or "ns"; empty for a plain count.
  EventScope scope = EventScope::thread;  ///< Whom its values belong to.
  bool instant = false;                   ///< Whether they are averages, and not sums.
  std::optional<Domain> domain{};         ///< For the CPU's events, the levels that were counted.
  bool multiplexed = false;               ///< Whether its values are estimates.
  std::optional<double> overhead{};       ///< What an empty region reads; over ranks, the most.
  bool overhead_subtracted = false;       ///< Whether the cost of measuring has been taken out.
  bool derived = false;                   ///< Whether `derive` has computed it from others.

  /// Equal when all members are.
  bool operator==(const Metric&) const = default;
};

/// What a `Problem` has cost the report.
enum class ProblemKind {
  other,     ///< None of these, as with a variable that was ignored.
  events,    ///< Some values of an event are missing.
  regions,   ///< Some regions or visits are missing.
  threads,   ///< Some threads' work is in no region.
  mpi_time,  ///< The time in MPI is missing, and with it the efficiencies.
  samples,   ///< Some or all of the samples of `papiary run` are missing.
};

/// Something that could not be measured, and why.
struct Problem {
  std::string message;  ///< What, and why.
  int first = 0;        ///< The lowest rank, or in a local report thread, that has the problem.
  int count = 0;        ///< How many ranks or threads have it.
  ProblemKind kind = ProblemKind::other;  ///< What is missing.

  /// Equal when all members are.
  bool operator==(const Problem&) const = default;
};

/// What a report's statistics run over.
enum class StatisticsOver {
  threads,  ///< The threads of one process, by OpenMP's numbers or as they came.
  ranks,    ///< The ranks of a communicator.
};

/// A way of measuring that limits what a report's numbers show.
enum class Caveat {
  /// Threads may have worked outside every region, so a thread in no region need not be idle.
  unseen_workers,
  /// One rank of each node has counted the node's events, during its own visits alone.
  one_reader_per_node,
  /// Idle threads may have spun in a team region, so its imbalance is missing.
  spinning_teams,
};

/// What `Report::from` makes a report of. The members are those of `Report`.
struct ReportContents {
  StatisticsOver over = StatisticsOver::threads;  ///< What the statistics run over.
  int participants = 0;                           ///< How many threads or ranks there were.

  /// "calls" and "time" stay first. Append the events.
  std::vector<Metric> metrics{{.name = "calls"}, {.name = "time", .units = "s"}};

  std::vector<RegionResult> regions{};   ///< Each region, followed by those inside it.
  std::vector<Problem> problems{};       ///< What could not be measured.
  std::vector<std::string> notes{};      ///< Choices that were made.
  std::optional<Statistic> run_time{};   ///< The seconds of the run, over ranks.
  std::optional<Statistic> mpi_share{};  ///< The part of the run that was spent in MPI, over ranks.
  std::map<std::string, std::string> facts{};   ///< When, where and how the report was made.
  std::map<std::string, std::string> labels{};  ///< The program's own descriptions of the run.
  std::optional<Statistic> peak_memory{};  ///< The most bytes that a process has held, over ranks.
  std::optional<Statistic> useful_time{};  ///< The seconds of the run outside MPI, over ranks.
  std::set<Caveat> caveats{};              ///< Those that hold for any thread or rank.
};

namespace detail {

template <>
inline std::string text_of(const StatisticsOver& value) {
  using enum StatisticsOver;
  return name_among(value, {{threads, "threads"}, {ranks, "ranks"}});
}

template <>
inline std::string text_of(const ProblemKind& value) {
  using enum ProblemKind;
  return name_among(value, {{other, "other"},
                            {events, "events"},
                            {regions, "regions"},
                            {threads, "threads"},
                            {mpi_time, "mpi_time"},
                            {samples, "samples"}});
}

template <>
inline std::string text_of(const Caveat& value) {
  using enum Caveat;
  return name_among(value, {{unseen_workers, "unseen_workers"},
                            {one_reader_per_node, "one_reader_per_node"},
                            {spinning_teams, "spinning_teams"}});
}

}  // namespace detail
}  // namespace papiary
