#pragma once

// The words around a view's numbers: what the numbers leave out, and how they were measured.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/position.hpp"
#include "papiary/profile/detail/output/readable.hpp"
#include "papiary/profile/detail/report/shares.hpp"

namespace papiary::detail {

// How much a view shows: what fits the first screen, or every row and column.
enum class Detail { summary, all };

inline std::string participant(const RegionTree& tree, int number) {
  return concat({is_reduced(tree) ? "rank " : "thread ", decimal(number)});
}

inline std::string participants(const RegionTree& tree, int count) {
  return so_many(count, is_reduced(tree) ? "rank" : "thread");
}

// The path leaves the root out, since that is around every region.
inline std::string path_of(const RegionTree& tree, std::size_t row, std::string_view separator) {
  std::string path = printable(tree.rows[row].name);
  for (std::size_t id = row + 1; (id = tree.index.parent(id)) != RegionIndex::top;) {
    const RegionResult& around = tree.rows[id - 1];
    if (around.kind != RegionKind::root)
      path.insert(0, concat({printable(around.name), separator}));
  }
  return path;
}

// A program that marks nothing is not told of regions.
inline std::string_view name_title_of(const RegionTree& tree) noexcept {
  return has_marks(tree) ? "region" : "part of the run";
}

inline std::string growth_remark(double factor) {
  return concat({"the last visits take ", fixed(factor, 1), " times as long as the first"});
}

// The field's word for an event, if it has one.
inline std::string_view plain_name(const Metric& metric) noexcept {
  const std::string_view name = without_prefixes(metric.name);
  return name == "TASK-CLOCK" ? "CPU time" : name;
}

// A metric's title: its name without prefixes, or its number if that name is long or ambiguous.
inline std::string title_of(const RegionTree& tree, std::size_t metric) {
  constexpr std::size_t widest = 21;
  const std::string_view name = plain_name(tree.metrics[metric]);
  std::string text = printable(name);
  if (metric < first_event_metric ||
      (width_of(text) <= widest && std::ranges::count(tree.metrics, name, plain_name) == 1)) {
    return text;
  }
  return concat({"[", std::to_string(metric - first_event_metric + 1), "]"});
}

inline std::string in_mode(Domain domain) {
  const bool is_one = domain == Domain::user || domain == Domain::kernel;
  return concat({"in ", to_string(domain), is_one ? " mode only" : " mode"});
}

// As in "2 ranks of 4 threads on 8 cores".
inline std::string size_of_run(const ReportData& data) {
  const RegionTree& tree = data.regions;
  const Placement& placement = data.placement;
  const int threads = threads_per_rank(data);
  std::string text = participants(tree, is_reduced(tree) || tree.participants == 0
                                            ? tree.participants
                                            : std::max(threads, tree.participants));
  if (placement.bindings.empty()) return text;
  const auto has_most = [&](const auto& rank) { return rank.second.threads == threads; };
  if (is_reduced(tree)) {
    text += concat({std::ranges::all_of(placement.bindings, has_most) ? " of " : " of up to ",
                    so_many(threads, "thread")});
  }
  const bool knows_all = !is_reduced(tree) || std::ssize(placement.bindings) == tree.participants;
  if (const std::size_t cores = placement.cores(); knows_all && cores > 0)
    text += " on " + so_many(static_cast<long long>(cores), "core");
  if (const std::size_t nodes = placement.nodes.size(); nodes > 1 && nodes < Placement::most_nodes)
    text += " in " + so_many(static_cast<long long>(nodes), "node");
  return text;
}

inline std::string heading(const ReportData& data) {
  std::string text = "Profile of " + size_of_run(data);
  if (data.run_time) text += ", " + readable(data.run_time->max, "s");
  return text;
}

// As in ", with events in user mode only", to follow a heading. Empty if no event has a domain.
inline std::string modes_of_events(const RegionTree& tree) {
  std::string text;
  std::vector<Domain> seen;
  for (const Metric& metric : tree.metrics) {
    if (!metric.domain || is_kernel_clock(metric.name) ||
        std::ranges::count(seen, *metric.domain) > 0)
      continue;
    text += (seen.empty() ? ", with events " : " and ") + in_mode(*metric.domain);
    seen.push_back(*metric.domain);
  }
  return text;
}

// The facts that tell one run from another, and the labels; empty if the report has none.
inline std::string origin(const ReportData& data) {
  constexpr std::size_t longest_command = 60;
  const std::string_view program = fact_of(data, "program");
  const std::string_view command = fact_of(data, fact::command);
  // The command line of a launcher or a script says less than the program's name.
  const std::string_view first_word = command.substr(0, command.find(' '));
  const bool has_arguments =
      !program.empty() && first_word.substr(first_word.rfind('/') + 1) == program;
  std::string text = program.empty() ? "" : printable(program);
  if (has_arguments)
    text = cut_to(longest_command, printable(concat({program, command.substr(first_word.size())})));
  for (const char* const name : {"host", "date"}) {
    const auto fact = data.facts.find(name);
    if (fact != data.facts.end()) add_to_list(text, ", ", printable(fact->second));
  }
  for (const auto& [name, value] : data.labels) {
    add_to_list(text, ", ", concat({printable(name), "=", printable(value)}));
  }
  return text;
}

// What the report of a run that was cut short starts with: why, and where the program was.
inline std::vector<std::string> partial_remarks(const ReportData& data) {
  const std::string_view why = fact_of(data, fact::partial);
  if (why.empty()) {
    const std::string failure = why_cut_short(data);
    if (failure.empty()) return {};
    return {"This report " + printable(failure)};
  }
  std::vector<std::string> lines{"Partial report: " + printable(why)};
  if (const std::string_view all = fact_of(data, fact::positions); !all.empty()) {
    lines.push_back(printable(all));
  } else if (const std::optional<Position> own = position_of(data)) {
    const std::string_view rank = fact_of(data, fact::rank);
    lines.push_back((rank.empty() ? "The program" : "Rank " + printable(rank)) + " was " +
                    own->in_words());
  }
  return lines;
}

// Empty if the shares are of the run.
inline std::string shares_remark(const ReportData& data, const Shares& shares) {
  if (!data.run_time) return shares.whole > 0 ? "Shares are of the time in regions" : "";
  if (!(shares.whole > data.run_time->sum * 1.001)) return {};
  return concat({has_marks(data.regions) ? "Regions" : "MPI calls",
                 " ran side by side on threads, so shares are of their sum, ",
                 readable(shares.whole / data.run_time->contributors, "s")});
}

// What is missing from a region's values; empty if nothing is.
inline std::string missing_values_remark(const RegionTree& tree, std::size_t row) {
  std::string text = tree.rows[row].open ? "still open" : "";
  if (const auto open = open_time_of(tree, row))
    add_to_list(text, "; ", "open for " + readable(*open, "s"));
  const auto say = [&](std::string_view what, int some, int all) {
    add_to_list(text, "; ", concat({what, decimal(some), " of ", participants(tree, all)}));
  };
  // It is normal for a thread to stay out of a region, and worth a word for a rank.
  const int visitors = contributors_of(tree, row, time_metric);
  if (is_reduced(tree) && visitors < tree.participants) say("", visitors, tree.participants);
  bool partial = false;
  for (std::size_t i = first_event_metric; i < tree.metrics.size(); ++i) {
    // The cell of an event that nobody counted says so already.
    if (!tree.rows[row].statistics[i] || !is_partial(tree, row, i)) continue;
    partial = true;
    if (!lacks_contributors(tree, row, i)) continue;
    say(title_of(tree, i) + ": ", contributors_of(tree, row, i),
        is_reduced(tree) ? tree.participants : visitors);
  }
  if (const int threads = uncounted_threads(tree, row); partial && threads > 0) {
    add_to_list(text, "; ",
                concat({"partial: ", decimal(threads), threads == 1 ? " thread" : " threads",
                        " inside could not count"}));
  }
  return text;
}

// What an event's title does not say; empty if the title says all.
inline std::string legend(const RegionTree& tree, std::size_t position,
                          Detail detail = Detail::all) {
  const Metric& metric = tree.metrics[position];
  const std::string title = title_of(tree, position);
  const bool counted = !tree.metrics[position].derived;
  std::string text;
  const auto say = [&](bool applies, std::string_view what) {
    if (applies) add_to_list(text, "; ", what);
  };
  const bool numbered = title != printable(plain_name(metric));
  say(numbered, printable(metric.name));
  say(numbered && metric.domain && !is_kernel_clock(metric.name),
      in_mode(metric.domain.value_or(Domain{})));
  say(counted && !metric.units.empty() && metric.units != "ns" && metric.units != "s",
      "in " + printable(metric.units));
  say(metric.scope == EventScope::process && detail == Detail::all, "of the whole process");
  say(metric.scope == EventScope::node,
      "shared by the ranks of a node, and counted once for each node");
  say(metric.scope != EventScope::thread && has_marks(tree) && detail == Detail::all,
      "read in the main thread's regions");
  say(counted && metric.instant, "an average of readings");
  say(metric.multiplexed, "multiplexed, so an estimate");
  return text.empty() ? text : title + ": " + text;
}

inline std::string overhead_remark(const RegionTree& tree) {
  std::string costs;
  bool subtracted = false;
  for (std::size_t i = time_metric; i < tree.metrics.size(); ++i) {
    const Metric& metric = tree.metrics[i];
    if (!metric.overhead) continue;
    add_to_list(costs, ", ",
                concat({title_of(tree, i), " ", readable(*metric.overhead, metric.units)}));
    subtracted = subtracted || metric.overhead_subtracted;
  }
  if (costs.empty()) return costs;
  return concat({"An empty region reads ", costs, subtracted ? " (subtracted)" : " (included)"});
}

inline std::string only_timed_remark(const RegionTree& tree) {
  for (std::size_t i = first_event_metric; i < tree.metrics.size(); ++i) {
    for (std::size_t row = 0; row < tree.rows.size() && !tree.metrics[i].derived; ++row) {
      if (is_only_timed(tree, row, i))
        return "MPI calls without events were only timed; their events are in the parent's self "
               "value";
    }
  }
  return {};
}

inline std::string left_out_remark(std::size_t regions) {
  if (regions == 0) return {};
  return concat({std::to_string(regions),
                 regions == 1 ? " smaller region is" : " smaller regions are", " not shown"});
}

inline std::vector<std::string> legends(const RegionTree& tree, Detail detail) {
  std::vector<std::string> lines;
  for (std::size_t i = first_event_metric; i < tree.metrics.size(); ++i)
    lines.push_back(legend(tree, i, detail));
  if (is_stored(tree, Extra::open_time) && tree.metrics.size() > first_event_metric &&
      has_marks(tree))
    lines.emplace_back("Open visits count in calls and time. Events are of the visits that ended");
  std::erase(lines, "");
  return lines;
}

// How the numbers were measured, apart from the warnings.
inline std::vector<std::string> note_remarks(const ReportData& data) {
  const RegionTree& tree = data.regions;
  std::vector<std::string> lines = legends(tree, Detail::all);
  lines.push_back(only_timed_remark(tree));
  if (has_marks(tree)) lines.push_back(overhead_remark(tree));
  for (const std::string& note : data.notes) {
    if (std::ranges::count(data.warnings, note) == 0) lines.push_back(printable(note));
  }
  std::erase(lines, "");
  return lines;
}

inline std::string problem_remark(const RegionTree& tree, const Problem& problem) {
  const std::string others =
      problem.count > 1 ? " and " + decimal(problem.count - 1) + " more" : "";
  return concat(
      {"Problem on ", participant(tree, problem.first), others, ": ", printable(problem.message)});
}

// Missing events and samples leave the other numbers as they are.
inline bool only_leaves_gap(const Problem& problem) noexcept {
  return problem.kind == ProblemKind::events || problem.kind == ProblemKind::samples;
}

// What changes how the numbers must be read.
inline std::vector<std::string> warning_remarks(const ReportData& data, const Shares& shares) {
  std::vector<std::string> lines;
  for (const Problem& problem : data.problems) {
    if (!only_leaves_gap(problem)) lines.push_back(problem_remark(data.regions, problem));
  }
  for (const std::string& warning : data.warnings) lines.push_back(printable(warning));
  lines.push_back(shares_remark(data, shares));
  std::erase(lines, "");
  return lines;
}

inline std::vector<std::string> minor_problem_remarks(const ReportData& data) {
  std::vector<std::string> lines;
  for (const Problem& problem : data.problems) {
    if (only_leaves_gap(problem)) lines.push_back(problem_remark(data.regions, problem));
  }
  return lines;
}

}  // namespace papiary::detail
