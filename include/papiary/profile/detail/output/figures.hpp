#pragma once

// The figures of the run as a whole, a line for each subject.

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/detail/output/findings.hpp"
#include "papiary/profile/detail/output/sheet.hpp"
#include "papiary/profile/detail/report/ratios.hpp"

namespace papiary::detail {

struct Figure {
  std::string_view label;
  std::string text;  // Empty if the report does not have the figure.
};

struct TimePart {
  std::string_view name;  // Also the class that gives it its colour on a page.
  double TimeParts::* seconds;
};

inline constexpr TimePart time_parts[] = {
    {"computing", &TimeParts::computing}, {"MPI", &TimeParts::communication},
    {"MPI-IO", &TimeParts::mpi_io},       {"files", &TimeParts::files},
    {"asleep", &TimeParts::asleep},       {"start-up", &TimeParts::start_up}};

inline constexpr std::string_view between_figures = "   ";

// What is not known to be MPI's would pass for computing.
inline std::string_view name_of(const TimePart& part, const ReportData& data) {
  const bool may_be_mpi = part.seconds == &TimeParts::computing && !knows_mpi_time(data);
  return may_be_mpi ? "computing or MPI" : part.name;
}

inline std::string time_figure(const ReportData& data) {
  const TimeParts parts = time_parts_of(data);
  const double run = std::max(parts.sum(), max_of(data.run_time));
  if (!(run > 0) || (!(parts.computing < 0.995 * run) && !data.file_time)) return {};
  std::string text;
  for (const TimePart& part : time_parts) {
    const double share = parts.*part.seconds / run;
    if (share >= 0.005 || part.seconds == &TimeParts::computing)
      add_to_list(text, between_figures, concat({name_of(part, data), " ", whole_percent(share)}));
  }
  // A rank's run ends when it comes to MPI_Finalize, where it waits for the last.
  if (const double early = 1 - parts.sum() / run; early >= 0.015)
    add_to_list(text, between_figures, "done early " + whole_percent(early));
  return text;
}

inline std::string cpu_figure(const ReportData& data) {
  const double start_up = mean_of(data.start_up_time);
  const double time = mean_of(data.run_time) - start_up;
  if (!data.running_time || !data.cpu_wait_time || !(time > 0)) return {};
  const auto share = [&](const Statistic& part) {
    return whole_percent(std::min(part.mean() / time, 1.0));
  };
  return concat({"running ", share(*data.running_time), between_figures, "waiting for a CPU ",
                 share(*data.cpu_wait_time), start_up > time / 100 ? "   (after start-up)" : ""});
}

inline std::string efficiency_figure(const ReportData& data) {
  const std::optional<Efficiency> run = efficiency_of(data);
  if (!run || data.regions.participants < 2) return {};
  return concat({whole_percent(run->parallel), " = load balance ", whole_percent(run->load_balance),
                 " x communication ", whole_percent(run->communication)});
}

inline std::string threads_figure(const ReportData& data) {
  const std::optional<double> efficiency = thread_efficiency_of(data);
  if (!efficiency) return {};
  const double spin = mean_of(data.team_spin_time);
  return concat({whole_percent(*efficiency), " with ", so_many(threads_per_rank(data), "thread"),
                 ", which spin for ",
                 whole_percent(spin > 0 ? spin / (spin + mean_of(data.team_work_time)) : 0),
                 " of their CPU time"});
}

inline std::string files_figure(const ReportData& data) {
  const std::string bytes = bytes_moved(data);
  return bytes.empty() ? "" : bytes + " in all, with any pipes and sockets";
}

inline std::string memory_figure(const ReportData& data) {
  if (!data.peak_memory) return {};
  const Statistic& peak = *data.peak_memory;
  if (peak.contributors == 1) return readable_bytes(peak.max);
  return concat({readable_bytes(peak.mean()), " for a rank, at most ", readable_bytes(peak.max),
                 " on rank ", decimal(peak.max_at)});
}

// The events of the whole run, for a view that has no row for it.
inline std::string events_figure(const ReportData& data) {
  const RegionTree& tree = data.regions;
  if (tree.rows.empty() || !is_whole_run(tree, 0)) return {};
  std::string text;
  bool some_are_partial = false;
  for (std::size_t i = first_event_metric; i < tree.metrics.size(); ++i) {
    some_are_partial = some_are_partial || is_partial(tree, 0, i);
    const std::optional<double> value = for_a_rank(tree, 0, i, total_of(tree, 0, i));
    add_to_list(text, between_figures,
                concat({title_of(tree, i), " ", cell_of(value, tree.metrics[i].units)}));
  }
  for (const BoundRatio& ratio : ratios_of(data)) {
    if (has_metric(tree, ratio.definition->name)) continue;
    add_to_list(text, between_figures,
                concat({ratio.definition->name, " ", ratio_cell(ratio.value(tree, 0))}));
    add_to_list(text, " ", ratio.definition->units);
  }
  if (const std::string lacks = missing_values_remark(tree, 0); some_are_partial && !lacks.empty())
    add_to_list(text, between_figures, "(" + lacks + ")");
  return text;
}

inline std::string_view events_label(const RegionTree& tree) noexcept {
  for (std::size_t i = first_event_metric; i < tree.metrics.size(); ++i) {
    if (tree.participants > 1 && is_shown_for_a_rank(tree, i)) return "Events of a rank";
  }
  return "Events";
}

inline std::string mpi_figure(const ReportData& data) {
  const std::optional<Statistic> share = shown_run_statistic(data, &ReportData::mpi_share);
  if (!share) return {};
  if (share->contributors == 1) return percent(share->max) + " of the run";
  return concat({percent(share->mean()), " of a rank's run on average, least ", percent(share->min),
                 ", most ", percent(share->max), " on rank ", decimal(share->max_at)});
}

inline std::string nodes_figure(const Placement& placement) {
  std::string text;
  for (const auto& [host, ranks] : placement.nodes)
    add_to_list(text, ", ", concat({printable(host), " has ", so_many(ranks.count, "rank")}));
  return text;
}

// Neighbours with one binding share an entry.
inline std::string binding_figure(const Placement& placement) {
  std::string text;
  RankList ranks;
  for (auto own = placement.bindings.begin(); own != placement.bindings.end(); ++own) {
    ranks.add(own->first, own->first);
    const auto next = std::next(own);
    if (next != placement.bindings.end() &&
        Binding::members(next->second) == Binding::members(own->second))
      continue;
    add_to_list(
        text, "; ",
        concat({std::exchange(ranks, {}).in_words(4), " on CPU ", printable(own->second.cpus)}));
  }
  return text;
}

inline std::vector<Figure> figures_of(const ReportData& data, Detail detail) {
  std::vector<Figure> all{{"Time", time_figure(data)},
                          {"CPU", cpu_figure(data)},
                          {"MPI efficiency", efficiency_figure(data)},
                          {"Thread efficiency", threads_figure(data)},
                          {"Files", files_figure(data)},
                          {"Peak memory", memory_figure(data)}};
  if (detail == Detail::all) {
    const std::string_view openmp = fact_of(data, fact::openmp);
    all.push_back({"In MPI", mpi_figure(data)});
    all.push_back({"Nodes", is_reduced(data.regions) ? nodes_figure(data.placement) : ""});
    all.push_back({"Binding", binding_figure(data.placement)});
    all.push_back({"OpenMP", openmp.empty() ? "" : printable(openmp)});
  } else if (!has_marks(data.regions)) {
    all.push_back({events_label(data.regions), events_figure(data)});
  }
  std::erase_if(all, [](const Figure& figure) { return figure.text.empty(); });
  return all;
}

}  // namespace papiary::detail
