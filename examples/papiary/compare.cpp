// Compares one or more runs on each side.

#include <algorithm>
#include <iostream>
#include <map>
#include <papiary/profile/detail/output/comparison_view.hpp>

#include "gate.hpp"

namespace command {
namespace {

using papiary::Report;
using Runs = std::vector<Report>;

Runs load_all(const Words& paths) {
  Runs runs;
  for (const std::string& path : paths) runs.push_back(papiary::derive(load(path)));
  return runs;
}

// A regression must pass the threshold in most pairs of an earlier and a later run. It must also
// lie beyond the spread: in every pair, the later run is the worse.
std::vector<Regression> judge(const Runs& before, const Runs& after, const std::string& metric,
                              double threshold) {
  using Subject = std::pair<Regression::Rule, Path>;
  std::vector<Subject> subjects;
  std::map<Subject, std::vector<Regression>> large;
  std::map<Subject, std::size_t> worse;
  for (const Report& earlier : before) {
    for (const Report& later : after) {
      for (const Regression& found : Gate{earlier, later, metric, threshold}.regressions()) {
        if (large[found.subject()].empty()) subjects.push_back(found.subject());
        large[found.subject()].push_back(found);
      }
      for (const Regression& found : Gate{earlier, later, metric, 0}.regressions())
        ++worse[found.subject()];
    }
  }
  const std::size_t pairs = before.size() * after.size();
  std::vector<Regression> regressions;
  for (const Subject& subject : subjects) {
    std::vector<Regression>& found = large[subject];
    if (2 * found.size() <= pairs || worse[subject] < pairs) continue;
    std::ranges::sort(found, std::greater{}, &Regression::size);
    regressions.push_back(found[pairs / 2]);  // The median over all pairs.
  }
  return regressions;
}

// A region's values in each run, as the table of one report shows them, from the least up.
std::vector<double> values_in(const Runs& runs, const Path& path, const std::string& metric) {
  using namespace papiary::detail;
  std::vector<double> values;
  for (const Report& run : runs) {
    const auto column = column_named({"compare", {}}, data_of(run), metric);
    const auto row = row_at(run, path);
    const auto value = column && row ? comparable_of(data_of(run), *row, *column) : std::nullopt;
    if (value) values.push_back(*value);
  }
  std::ranges::sort(values);
  return values;
}

std::optional<double> median_of(const std::vector<double>& sorted) {
  if (sorted.empty()) return std::nullopt;
  return (sorted[sorted.size() / 2] + sorted[(sorted.size() - 1) / 2]) / 2;
}

void write_spreads(const Runs& before, const Runs& after, const std::string& metric) {
  using namespace papiary::detail;
  const ReportData& data = data_of(after.front());
  const std::size_t column = column_named({"compare", {}}, data, metric).value_or(time_metric);
  const ExtraColumn* const extra = extra_at(data, column);
  const std::string units{extra != nullptr ? extra->units : data.metrics[column].units};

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
  const std::vector<Regression> regressions = judge(earlier, later, metric, threshold);
  if (!one_pair) write_spreads(earlier, later, metric);
  std::cout << '\n';
  for (const Regression& found : regressions)
    std::cout << "Regression: " << found.change << found.remark << '\n';
  if (!regressions.empty()) return false;
  const bool falls = Gate{earlier.front(), later.front(), metric, threshold}.more_is_better();
  std::cout << "No region's " << metric << (falls ? " fell" : " grew") << " by over "
            << 100 * threshold << '%' << (one_pair ? "\n" : " and beyond the spread\n");
  return true;
}

}  // namespace command
