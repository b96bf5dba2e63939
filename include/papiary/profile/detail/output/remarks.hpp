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

inline std::string participant(const RegionTree& tree, int number) {
  return concat({is_reduced(tree) ? "rank " : "thread ", decimal(number)});
}

inline std::string participants(const RegionTree& tree, int count) {
  return concat({decimal(count), is_reduced(tree) ? " rank" : " thread", count == 1 ? "" : "s"});
}

// The root is around every other region, and says nothing of where that is.
inline std::string path_of(const RegionTree& tree, std::size_t row, std::string_view separator) {
  std::string path = printable(tree.rows[row].name);
  for (std::size_t id = row + 1; (id = tree.index.parent(id)) != RegionIndex::top;) {
    const RegionResult& around = tree.rows[id - 1];
    if (around.kind != RegionKind::root)
      path.insert(0, concat({printable(around.name), separator}));
  }
  return path;
}

inline std::string growth_remark(double factor) {
  return concat({"the last visits take ", fixed(factor, 1), " times as long as the first"});
}

// A metric's title: its name without prefixes, or its number if that name is long or ambiguous.
inline std::string title_of(const RegionTree& tree, std::size_t metric) {
  constexpr std::size_t widest = 21;
  const auto short_name = [](const Metric& other) { return without_prefixes(other.name); };
  const std::string_view name = short_name(tree.metrics[metric]);
  std::string text = printable(name);
  if (metric < first_event_metric ||
      (width_of(text) <= widest && std::ranges::count(tree.metrics, name, short_name) == 1)) {
    return text;
  }
  return concat({"[", std::to_string(metric - first_event_metric + 1), "]"});
}

inline std::string heading(const RegionTree& tree) {
  std::string domains;
  std::vector<Domain> seen;
  for (const Metric& metric : tree.metrics) {
    if (!metric.domain || is_kernel_clock(metric.name) ||
        std::ranges::count(seen, *metric.domain) > 0)
      continue;
    domains += (seen.empty() ? ", counting domain " : " and ") + to_string(*metric.domain);
    seen.push_back(*metric.domain);
  }
  return "Profile of " + participants(tree, tree.participants) + domains;
}

// The facts that tell one run from another, and the labels; empty if the report has none.
inline std::string origin(const ReportData& data) {
  std::string text;
  for (const char* const name : {"program", "host", "date"}) {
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

// What the shares are of.
inline std::string run_remark(const ReportData& data, const Shares& shares) {
  if (!data.run_time) return shares.whole > 0 ? "Shares are of the time in regions" : "";
  std::string took = "The run took " + readable(data.run_time->max, "s");
  if (!(shares.whole > data.run_time->sum * 1.001)) return took;
  return concat({took, ". Regions ran side by side on threads, so shares are of their sum, ",
                 readable(shares.whole / data.run_time->contributors, "s")});
}

inline std::string mpi_remark(const Report& report) {
  const std::optional<Statistic> share = report.mpi_share();
  if (!share) return {};
  if (share->contributors == 1) return concat({"In MPI: ", percent(share->max), " of the run"});
  return concat({"In MPI: ", percent(share->mean()), " of a rank's run on average, least ",
                 percent(share->min), ", most ", percent(share->max), " on rank ",
                 decimal(share->max_at)});
}

inline std::string memory_remark(const ReportData& data) {
  if (!data.peak_memory) return {};
  const auto size = [](double bytes) { return scaled(bytes, {" B", " kB", " MB", " GB", " TB"}); };
  const Statistic& peak = *data.peak_memory;
  if (peak.contributors == 1) return "Peak memory: " + size(peak.max);
  return concat({"Peak memory: ", size(peak.mean()), " for a rank on average, least ",
                 size(peak.min), ", most ", size(peak.max), " on rank ", decimal(peak.max_at)});
}

// What is missing from a region's values; empty if nothing is.
inline std::string gaps(const RegionTree& tree, std::size_t row) {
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
inline std::string legend(const RegionTree& tree, std::size_t position) {
  const Metric& metric = tree.metrics[position];
  const std::string title = title_of(tree, position);
  const bool counted = !tree.metrics[position].derived;
  std::string text;
  const auto say = [&](bool applies, std::string_view what) {
    if (applies) add_to_list(text, "; ", what);
  };
  const bool numbered = title != printable(without_prefixes(metric.name));
  say(numbered, printable(metric.name));
  const bool clock = is_kernel_clock(metric.name);
  say(numbered && metric.domain && !clock, "domain " + to_string(metric.domain.value_or(Domain{})));
  say(clock, "includes the time in the kernel");
  say(counted && !metric.units.empty() && metric.units != "ns" && metric.units != "s",
      "in " + printable(metric.units));
  say(metric.scope == EventScope::process, "belongs to the process, and counts once for each");
  say(metric.scope == EventScope::node, "belongs to the node, and counts once for each");
  say(metric.scope != EventScope::thread, "read in the visits of the profiler's own thread");
  say(counted && metric.instant, "instantaneous, averaged over visits");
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

inline std::vector<std::string> note_remarks(const ReportData& data) {
  const RegionTree& tree = data.regions;
  std::vector<std::string> lines;
  for (std::size_t i = first_event_metric; i < tree.metrics.size(); ++i) {
    lines.push_back(legend(tree, i));
  }
  lines.push_back(only_timed_remark(tree));
  if (is_stored(tree, Extra::open_time) && tree.metrics.size() > first_event_metric)
    lines.emplace_back("Open visits count in calls and time. Events are of the visits that ended");
  lines.push_back(overhead_remark(tree));
  for (const std::string& note : data.notes) lines.push_back(printable(note));
  std::erase(lines, "");
  return lines;
}

inline std::vector<std::string> problem_remarks(const ReportData& data) {
  std::vector<std::string> lines;
  for (const Problem& problem : data.problems) {
    const std::string others =
        problem.count > 1 ? " and " + decimal(problem.count - 1) + " more" : "";
    lines.push_back(concat({"Problem on ", participant(data.regions, problem.first), others, ": ",
                            printable(problem.message)}));
  }
  return lines;
}

}  // namespace papiary::detail
