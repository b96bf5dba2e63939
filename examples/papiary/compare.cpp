// Compares one or more runs on each side, and judges the later ones.

#include <algorithm>
#include <cmath>
#include <map>
#include <papiary/profile/compare.hpp>
#include <papiary/profile/detail/output/comparison_view.hpp>
#include <papiary/profile/detail/report/ratios.hpp>
#include <span>
#include <stdexcept>

#include "study/changes.hpp"
#include "verbs.hpp"

namespace command {
namespace {

using namespace study;
using papiary::MetricChange;

// A regression must pass the threshold in most pairs of an earlier and a later run. It must also
// lie beyond the spread: in every pair, the later run is the worse.
std::vector<MetricChange> judge(const Sides& sides, const Gating& gating) try {
  // A region's value, and the largest among its ranks, are judged apart.
  using Subject = std::pair<Path, bool>;
  const auto subject_of = [](const MetricChange& change) {
    return Subject{change.path, change.rank.has_value()};
  };
  std::vector<Subject> subjects;
  std::map<Subject, std::vector<MetricChange>> large;
  std::map<Subject, std::size_t> worse;
  for (const Run& earlier : std::span{sides.runs}.first(sides.earlier_count)) {
    for (const Run& later : std::span{sides.runs}.subspan(sides.earlier_count)) {
      const papiary::Comparison pair = papiary::compare(earlier.report, later.report);
      for (const MetricChange& found : pair.regressions(gating.metric, gating.threshold)) {
        if (large[subject_of(found)].empty()) subjects.push_back(subject_of(found));
        large[subject_of(found)].push_back(found);
      }
      for (const MetricChange& found : pair.regressions(gating.metric, 0))
        ++worse[subject_of(found)];
    }
  }
  const std::size_t pairs = sides.earlier_count * sides.later_count();
  std::vector<MetricChange> regressions;
  for (const Subject& subject : subjects) {
    std::vector<MetricChange>& found = large[subject];
    if (2 * found.size() <= pairs || worse[subject] < pairs) continue;
    std::ranges::sort(found, std::greater{}, [](const MetricChange& change) {
      return std::abs(change.relative().value_or(0));
    });
    regressions.push_back(found[pairs / 2]);  // The median over all pairs.
  }
  return regressions;
} catch (const papiary::PapiError& error) {
  throw std::runtime_error{std::string{reason_of(error)}};
}

// Call it after `judge`, which throws if there is no such metric.
Column column_in(const Run& run, const std::string& metric) {
  return column_named({"compare", {}}, run.data().regions, metric).value_or(time_metric);
}

Section regions_of_pair(const Sides& sides) {
  const papiary::Comparison pair = papiary::compare(sides.runs[0].report, sides.runs[1].report);
  Section section{"All rows", comparison_view(matching_of(pair)),
                  comparison_remarks(matching_of(pair))};
  section.other_rows = unmatched_regions(matching_of(pair));
  if (sides.have_several_ranks())
    section.remarks.emplace_back(
        "A row's time is the mean of the ranks, and its counts are sums. The run lasts as long as "
        "its slowest rank.");
  return section;
}

Section regions_of_several(const Sides& sides, const std::string& metric) {
  const Run& later = sides.runs[sides.earlier_count];
  std::vector<Column> columns;  // By run.
  columns.reserve(sides.runs.size());
  for (const Run& run : sides.runs) columns.push_back(column_in(run, metric));
  const std::string_view units = units_of(later.data().regions, columns[sides.earlier_count]);
  Sheet sheet{.name_title = name_title_of(later.data().regions)};
  std::vector<Change> changes;
  Path path;
  for (const papiary::RegionResult& region : later.report.regions()) {
    step_to(path, region);
    sheet.lines.push_back({printable(region.name), region.depth});
    changes.push_back(sides.change_of([&](std::size_t i) {
      const RegionTree& tree = sides.runs[i].data().regions;
      const auto row = tree.row_at(path);
      const auto value = row ? comparable_of(tree, *row, columns[i]) : std::nullopt;
      return value ? std::optional{Estimate{*value}} : std::nullopt;
    }));
  }
  const auto median_of = [](const Spread& side) {
    return side.is_empty() ? std::nullopt : std::optional{side.median().value};
  };
  for (const auto& side :
       {std::pair{"before", &Change::before}, std::pair{"after", &Change::after}}) {
    const auto end = [&](std::size_t line, double (Spread::*which)() const) -> std::string {
      const Spread& values = changes[line].*side.second;
      return values.is_empty() ? missing_cell : readable((values.*which)(), units);
    };
    sheet.add({side.first, "least"}, [&](std::size_t line) { return end(line, &Spread::least); });
    sheet.add({"", "median"}, [&](std::size_t line) {
      return cell_of(median_of(changes[line].*side.second), units);
    });
    sheet.add({"", "most"}, [&](std::size_t line) { return end(line, &Spread::most); });
  }
  sheet.add({"change", "of medians"}, [&](std::size_t line) {
    return change_cell(
        relative_change(median_of(changes[line].before), median_of(changes[line].after)));
  });
  return {"All rows, by " + printable(metric), sheet};
}

// Where only earlier runs have waited for a CPU, the end of that wait is the news, and no reason
// to hold it back.
Study opening_of(const Sides& sides, double tolerance) {
  Study study{
      .title = program_of(sides.runs) + "Before and after",
      .doubts = {doubt_of_programs(sides.runs)},
      .verdict = {headline(sides, tolerance), spread_in_words(sides), sizes_in_words(sides)}};
  const Change wait =
      sides.change_of([&](std::size_t i) { return Estimate{sides.runs[i].cpu_wait_share}; });
  const bool has_ended =
      wait.after.most() == 0 && direction_of(sides.time(), tolerance) == Direction::faster;
  if (const std::string doubt = doubt_of_cpus(sides.runs); !has_ended) {
    study.doubts.push_back(doubt);
  } else if (!doubt.empty()) {
    study.verdict.front() += " But " + doubt;
  }
  return study;
}

// The rank that has most gets no line of its own if it has grown as the mean has.
Words words_for_failing(const Sides& sides, const std::vector<MetricChange>& regressions) {
  const RegionTree& tree = sides.runs.back().data().regions;
  std::map<Path, double> of_means;
  Words lines;
  for (const MetricChange& found : regressions) {
    const double growth = found.relative().value_or(0);
    const auto [mean, is_new] = of_means.try_emplace(found.path, growth);
    if (!is_new && found.rank && growth < 1.1 * mean->second) continue;
    const RegionTree::Row row = tree.row_at(found.path);
    const bool is_around_start = row && holds_mpi_start(tree, *row);
    lines.push_back(
        concat({"Regression: ", in_words(found), is_around_start ? " (without start-up)" : ""}));
  }
  return lines;
}

std::string words_for_passing(const Sides& sides, const Gating& gating) {
  const Run& later = sides.runs.back();
  const bool falls = more_is_better(later.data().regions, column_in(later, gating.metric));
  return concat({"No region's ", printable(gating.metric), falls ? " fell" : " grew", " by over ",
                 exact(std::round(1e6 * gating.threshold) / 1e4), "%",
                 sides.are_one_pair() ? "" : " and beyond the spread",
                 ", apart from start-up and what is small for the run"});
}

}  // namespace

bool compare(const Words& before, const Words& after, const Gating& gating,
             const std::string& page) {
  constexpr double usual_noise = 0.05;
  check_name_of_page(page);
  Sides sides{{before.begin(), before.end()}, before.size()};
  for (const std::string& path : after) sides.runs.emplace_back(path);

  // The gate may throw, and the doubts may then say why.
  Study study = opening_of(sides, std::min(gating.threshold, usual_noise));
  print_doubts(study);
  const std::vector<MetricChange> regressions = judge(sides, gating);

  study.sections = {largest_changes(sides), sides.are_one_pair()
                                                ? regions_of_pair(sides)
                                                : regions_of_several(sides, gating.metric)};
  for (const Run& run : sides.runs)
    study.inputs.push_back((study.inputs.size() < sides.earlier_count ? "Before, " : "After, ") +
                           run.in_words());
  study.problems = problems_of(sides.runs);
  study.outcome = regressions.empty() ? Words{words_for_passing(sides, gating)}
                                      : words_for_failing(sides, regressions);
  print_findings(study);
  store_page(page, study);
  return regressions.empty();
}

}  // namespace command
