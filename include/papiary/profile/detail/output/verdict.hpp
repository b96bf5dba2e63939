#pragma once

// Why the run is slow: its largest losses, and which losses could not be measured.

#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/detail/output/findings.hpp"

namespace papiary::detail {

// Whether a run could have a kind of loss, and whether its report would show that.
enum class Evidence { does_not_apply, measured, not_measured };

inline Evidence evidence_if(bool applies, bool is_measured) noexcept {
  if (!applies) return Evidence::does_not_apply;
  return is_measured ? Evidence::measured : Evidence::not_measured;
}

inline Evidence evidence_on_all_ranks(const JudgedRun& run,
                                      const std::optional<Statistic>& time) noexcept {
  return evidence_if(true, time && time->contributors >= run.ranks);
}

inline Evidence evidence_of_cpu_wait(const JudgedRun& run) {
  return evidence_on_all_ranks(run, run.data.cpu_wait_time);
}
inline Evidence evidence_of_files(const JudgedRun& run) {
  return evidence_on_all_ranks(run, run.data.file_time);
}

inline Evidence evidence_of_ranks(const JudgedRun& run) {
  const bool is_job = has_several_ranks(run.tree) || run.tree.lacks_mpi_time;
  return evidence_if(is_job, run.efficiency.has_value());
}

inline Evidence evidence_of_threads(const JudgedRun& run) {
  const RegionTree& tree = run.tree;
  bool regions_show_it = false;
  for (std::size_t row = 0; row < tree.rows.size(); ++row)
    regions_show_it = regions_show_it || has_several_threads(tree, row);
  regions_show_it = regions_show_it && !ran_side_by_side(run) &&
                    !tree.caveats.contains(Caveat::unseen_workers) &&
                    !tree.caveats.contains(Caveat::spinning_teams);
  const bool has_threads =
      threads_per_rank(run.data) > 1 || (!is_reduced(tree) && tree.participants > 1);
  return evidence_if(has_threads, run.data.team_time || regions_show_it);
}

struct VerdictRule {
  Finding (Findings::*find)() const;
  // If the rule has `evidence`, the verdict says under this name whether the loss was measured.
  std::string_view name{};
  Evidence (*evidence)(const JudgedRun&) = nullptr;
  bool distorts_others = false;
};

// docs/reading-reports.md lists these. Equal losses keep this order.
inline constexpr VerdictRule verdict_rules[] = {
    {&Findings::of_cpu_wait, "waiting for a CPU", evidence_of_cpu_wait, true},
    {&Findings::of_start_up},
    {&Findings::of_files, "files", evidence_of_files},
    {&Findings::of_imbalance, "imbalance", evidence_of_ranks},
    {&Findings::of_unequal_times},
    {&Findings::of_communication, "communication", evidence_of_ranks},
    {&Findings::of_idle_team, "idle threads", evidence_of_threads},
    {&Findings::of_uneven_threads},
    {&Findings::of_serial_work},
    {&Findings::of_growth}};

class Verdict {
 public:
  Verdict(const ReportData& data, const Shares& shares) {
    const JudgedRun run{data, shares};
    const Findings all{run};
    find_losses(all);
    std::vector<std::string_view> measured;
    std::vector<std::string_view> unmeasured;
    for (const VerdictRule& rule : verdict_rules) {
      const Evidence evidence =
          rule.evidence != nullptr ? rule.evidence(run) : Evidence::does_not_apply;
      if (evidence != Evidence::does_not_apply)
        (evidence == Evidence::measured ? measured : unmeasured).push_back(rule.name);
    }
    remark = all.of_sleep();
    add_to_list(remark, " ", all.of_kernel());
    if (!is_judged(data)) return;
    find_gaps(data, unmeasured);
    // A job that hangs may show no loss, since all its ranks wait equally long.
    if (!findings.empty() || !remark.empty() || !fact_of(data, fact::partial).empty()) return;
    remark = no_loss_to(measured, data);
    if (!remark.empty() && !unmeasured.empty())
      add_to_list(remark, " ", std::exchange(not_measured, {}));
  }

  std::vector<std::string> findings;  // The largest loss comes first.
  std::vector<std::size_t> regions;   // The rows that they name.
  std::string remark;        // That the run sleeps, is in the kernel, or has no large loss.
  std::string not_measured;  // For the end of a view.

 private:
  static constexpr std::size_t most_findings = 4;
  static constexpr double distorting_loss = 0.2;

  // Whether the report is of a whole run, or of several threads or ranks. Otherwise the verdict
  // does not say what was not measured, or that there is no loss.
  static bool is_judged(const ReportData& data) noexcept {
    const auto& rows = data.regions.rows;
    return !rows.empty() &&
           (data.regions.participants > 1 || rows.front().kind == RegionKind::root);
  }

  void find_losses(const Findings& all) {
    std::vector<Finding> found;
    std::vector<double> weights;
    for (const VerdictRule& rule : verdict_rules) {
      Finding finding = (all.*rule.find)();
      if (finding.text.empty()) continue;
      const bool goes_first = rule.distorts_others && finding.part > distorting_loss;
      weights.push_back(std::round(1000 * (finding.part + (goes_first ? 1 : 0))));
      found.push_back(std::move(finding));
    }
    for (const std::size_t i : ranked(weights, most_findings)) {
      findings.push_back(found[i].text);
      for (const RegionTree::Row row : found[i].regions) {
        if (row) regions.push_back(*row);
      }
    }
  }

  void find_gaps(const ReportData& data, const std::vector<std::string_view>& unmeasured) {
    std::string gaps = in_a_list(unmeasured, " and ");
    if (data.regions.caveats.contains(Caveat::spinning_teams) && !data.team_time)
      gaps += " (they spin, unless OMP_WAIT_POLICY=passive)";
    if (const std::string_view events = fact_of(data, fact::unavailable); !events.empty())
      add_to_list(gaps, "; ", printable(events) + ", which cannot be counted here");
    if (!gaps.empty()) not_measured = "Not measured: " + gaps + ".";
  }

  // For a job, the sentence names its span: the report ends at MPI_Finalize, and a usual start-up
  // is no finding, even if it is much of a short run.
  static std::string no_loss_to(const std::vector<std::string_view>& measured,
                                const ReportData& data) {
    if (measured.empty()) return has_marks(data.regions) ? "The regions show no large loss." : "";
    return concat({"No large loss to ", in_a_list(measured, " or "),
                   data.start_up_time ? " between MPI_Init and MPI_Finalize." : "."});
  }
};

}  // namespace papiary::detail
