#pragma once

// Why the run is slow, in a few sentences.

#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "papiary/profile/detail/output/remarks.hpp"
#include "papiary/profile/detail/report/losses.hpp"

namespace papiary::detail {

// A loss, as its sentence needs it.
struct LossInWords : Loss {
  LossInWords(const Loss& loss, const RegionTree& tree)
      : Loss{loss}, region{row ? path_of(tree, *row, "/") : ""} {
    if (row && !is_whole_run(tree, *row)) mostly = ", mostly in " + region;
  }

  std::string region;
  std::string mostly;  // Empty if no part of the program has most of the loss.
  std::string cost = percent(part);
  std::string times = fixed(ratio, ratio < 1.95 ? 2 : 1) + " times";
};

struct VerdictRule {
  Loss (Losses::*find)() const;
  std::string (*say)(const LossInWords&);
};

inline constexpr std::size_t most_sentences = 5;

// docs/verdict.md has the same table. Equal losses keep this order.
inline constexpr VerdictRule verdict_rules[] = {
    {&Losses::to_busiest_rank,
     [](const LossInWords& loss) {
       return concat({loss.rank < 0 ? "One rank" : "Rank " + decimal(loss.rank),
                      " is the busiest, with ", loss.times, " the mean work", loss.mostly,
                      ". That costs ", loss.cost, " of the run."});
     }},
    {&Losses::to_slowest_rank,
     [](const LossInWords& loss) {
       return concat({"Rank ", decimal(loss.rank), " takes ", loss.times, " the mean time in ",
                      loss.region, ". The ranks differ there by ", loss.cost,
                      " of the run, in work or in waiting."});
     }},
    {&Losses::to_lone_rank,
     [](const LossInWords& loss) {
       return concat({"Only rank ", decimal(loss.rank), " enters ", loss.region,
                      ", while the rest wait. That costs ", loss.cost, " of the run."});
     }},
    {&Losses::in_waiting,
     [](const LossInWords& loss) {
       return concat(
           {"Ranks with less work wait in ", loss.region, ", for ", loss.cost, " of the run."});
     }},
    {&Losses::in_communication,
     [](const LossInWords& loss) {
       return concat({"Every rank spends at least ", loss.cost, " of the run in MPI", loss.mostly,
                      ". The calls are slow, or the ranks take turns waiting."});
     }},
    {&Losses::to_uneven_threads,
     [](const LossInWords& loss) {
       return concat({"Threads are idle in ", loss.region, ", where the busiest has ", loss.times,
                      " the mean work. That costs ", loss.cost, " of the run."});
     }},
    {&Losses::to_serial_work,
     [](const LossInWords& loss) {
       return concat({"All but one of ", decimal(loss.threads), " threads are idle for ",
                      percent(loss.part * loss.threads / (loss.threads - 1)), " of the time",
                      loss.mostly, ". That costs ", loss.cost, " of the run."});
     }},
    {&Losses::to_growth, [](const LossInWords& loss) {
       return concat({"The region ", loss.region, " grows slower: ", growth_remark(loss.ratio),
                      ". That costs ", loss.cost, " of the run."});
     }}};

// Empty if the report has no efficiency.
inline std::string efficiency_remark(const ReportData& data) {
  const std::optional<Efficiency> run = efficiency_of(data);
  if (!run) return {};
  return concat({"Parallel efficiency ", percent(run->parallel), ": load balance ",
                 percent(run->load_balance), ", communication efficiency ",
                 percent(run->communication)});
}

// The largest loss comes first. A report of one thread has no sentence unless it has a loss.
inline std::vector<std::string> verdict(const ReportData& data, const Shares& shares) {
  const Losses losses{data, shares};
  std::vector<std::string> sentences;
  std::vector<double> parts;
  for (const VerdictRule& rule : verdict_rules) {
    const Loss loss = (losses.*rule.find)();
    if (!(loss.part > least_loss)) continue;
    sentences.push_back(rule.say({loss, data.regions}));
    parts.push_back(std::round(1000 * loss.part));
  }
  std::vector<std::string> largest;
  for (const std::size_t i : ranked(parts, most_sentences)) largest.push_back(sentences[i]);
  // A job that hangs may show no loss, since all its ranks wait equally long.
  const bool is_whole = fact_of(data, fact::partial).empty();
  if (largest.empty() && is_whole && data.regions.participants > 1 && !data.regions.rows.empty()) {
    const char* const gap =
        is_reduced(data.regions) && !efficiency_of(data) ? " The time in MPI is not known."
        : losses.ran_side_by_side() ? " Threads in different regions are not compared."
                                    : nullptr;
    largest.push_back(gap == nullptr ? "The run has no large loss."
                                     : concat({"The regions show no large loss.", gap}));
  }
  return largest;
}

}  // namespace papiary::detail
