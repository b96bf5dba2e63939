#pragma once

/// @file
/// The parts of a `Report`.

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "papiary/papi/event_traits.hpp"
#include "papiary/papi/settings.hpp"
#include "papiary/printing.hpp"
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

  /// Equal when all members are.
  bool operator==(const Metric&) const = default;
};

/// One row of a report. Its values include those of the regions inside it.
struct RegionResult {
  std::string name;       ///< The last part of its path.
  std::size_t depth = 0;  ///< 0 at the top. Its parent is the nearest earlier row of less depth.
  bool open = false;      ///< Whether a visit was under way, which the values then leave out.
  std::vector<std::optional<Statistic>> statistics;  ///< One for each metric; empty if unmeasured.

  /// Equal when all members are.
  bool operator==(const RegionResult&) const = default;
};

/// Something that could not be measured, and why.
struct Problem {
  std::string message;  ///< What, and why.
  int first = 0;        ///< The lowest rank, or in a local report thread, that has the problem.
  int count = 0;        ///< How many ranks or threads have it.

  /// Equal when all members are.
  bool operator==(const Problem&) const = default;
};

/// What a report's statistics run over.
enum class StatisticsOver {
  threads,  ///< The threads of one process, by OpenMP's numbers or as they came.
  ranks,    ///< The ranks of a communicator.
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
};

namespace detail {

template <>
inline std::string text_of(const StatisticsOver& value) {
  using enum StatisticsOver;
  return name_among(value, {{threads, "threads"}, {ranks, "ranks"}});
}

}  // namespace detail
}  // namespace papiary
