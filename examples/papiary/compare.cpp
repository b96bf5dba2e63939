// Compares one or more runs on each side.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <papiary/profile.hpp>
#include <papiary/profile/detail/output/comparison_view.hpp>
#include <papiary/profile/detail/report/ratios.hpp>

#include "verbs.hpp"

namespace command {
namespace {

using papiary::MetricChange;
using papiary::Report;
using Runs = std::vector<Report>;

Runs load_all(const Words& paths) {
  Runs runs;
  for (const std::string& path : paths) runs.push_back(papiary::derive(load(path)));
  return runs;
}

// A regression must pass the threshold in most pairs of an earlier and a later run. It must also
// lie beyond the spread: in every pair, the later run is the worse.
std::vector<MetricChange> judge(const Runs& before, const Runs& after, const std::string& metric,
                                double threshold) {
  // A region's value, and the largest among its ranks, are judged apart.
  using Subject = std::pair<Path, bool>;
  const auto subject_of = [](const MetricChange& change) {
    return Subject{change.path, change.rank.has_value()};
  };
  std::vector<Subject> subjects;
  std::map<Subject, std::vector<MetricChange>> large;
  std::map<Subject, std::size_t> worse;
  for (const Report& earlier : before) {
    for (const Report& later : after) {
      const papiary::Comparison pair = papiary::compare(earlier, later);
      for (const MetricChange& found : pair.regressions(metric, threshold)) {
        if (large[subject_of(found)].empty()) subjects.push_back(subject_of(found));
        large[subject_of(found)].push_back(found);
      }
      for (const MetricChange& found : pair.regressions(metric, 0)) ++worse[subject_of(found)];
    }
  }
  const std::size_t pairs = before.size() * after.size();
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
}

// A region's values in each run, as the table of one report shows them, from the least up.
std::vector<double> values_in(const Runs& runs, const Path& path, const std::string& metric) {
  using namespace papiary::detail;
  std::vector<double> values;
  for (const Report& run : runs) {
    const RegionTree& tree = regions_of(run);
    const auto column = column_named({"compare", {}}, tree, metric);
    const auto row = tree.row_at(path);
    const auto value = column && row ? comparable_of(tree, *row, *column) : std::nullopt;
    if (value) values.push_back(*value);
  }
  std::ranges::sort(values);
  return values;
}

std::optional<double> median_of(const std::vector<double>& sorted) {
  if (sorted.empty()) return std::nullopt;
  return (sorted[sorted.size() / 2] + sorted[(sorted.size() - 1) / 2]) / 2;
}

// Call it after `judge`, which throws if there is no such metric.
papiary::detail::Column column_in(const Report& run, const std::string& metric) {
  using namespace papiary::detail;
  return column_named({"compare", {}}, regions_of(run), metric).value_or(time_metric);
}

void write_spreads(const Runs& before, const Runs& after, const std::string& metric) {
  using namespace papiary::detail;
  const std::string_view units =
      units_of(regions_of(after.front()), column_in(after.front(), metric));

  Sheet sheet;
  std::vector<std::vector<double>> earlier;
  std::vector<std::vector<double>> later;
  for (const Path& path : paths_of(after.front())) {
    sheet.lines.push_back({printable(path.back()), path.size() - 1});
    earlier.push_back(values_in(before, path, metric));
    later.push_back(values_in(after, path, metric));
  }
  for (const auto& [title, side] : {std::pair{"before", &earlier}, std::pair{"after", &later}}) {
    const std::vector<std::vector<double>>& values = *side;
    const auto end = [&](std::size_t line, bool least) -> std::string {
      return values[line].empty()
                 ? missing_cell
                 : readable(least ? values[line].front() : values[line].back(), units);
    };
    sheet.add({title, "least"}, [&](std::size_t line) { return end(line, true); });
    sheet.add({"", "median"},
              [&](std::size_t line) { return cell_of(median_of(values[line]), units); });
    sheet.add({"", "most"}, [&](std::size_t line) { return end(line, false); });
  }
  sheet.add({"change", "of medians"}, [&](std::size_t line) {
    return change_cell(relative_change(median_of(earlier[line]), median_of(later[line])));
  });
  Output out{std::cout, "compare", {}};
  out.write({printable(metric), " in ", std::to_string(before.size()), " earlier and ",
             std::to_string(after.size()), " later runs\n\n"});
  write_sheet(out, sheet);
  out.finish();
}

}  // namespace

bool compare(const Words& before, const Words& after, const std::string& metric, double threshold) {
  const Runs earlier = load_all(before);
  const Runs later = load_all(after);
  const bool one_pair = earlier.size() == 1 && later.size() == 1;
  if (one_pair) papiary::write_table(std::cout, papiary::compare(earlier.front(), later.front()));
  const std::vector<MetricChange> regressions = judge(earlier, later, metric, threshold);
  if (!one_pair) write_spreads(earlier, later, metric);
  std::cout << '\n';
  for (const MetricChange& found : regressions) std::cout << "Regression: " << found << '\n';
  if (!regressions.empty()) return false;
  const bool falls =
      more_is_better(papiary::detail::regions_of(later.front()), column_in(later.front(), metric));
  std::cout << "No region's " << metric << (falls ? " fell" : " grew") << " by over "
            << 100 * threshold << '%' << (one_pair ? "\n" : " and beyond the spread\n");
  return true;
}

}  // namespace command
