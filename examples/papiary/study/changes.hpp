#pragma once

// How much faster the later runs are than the earlier ones, and which of their parts changed most.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <papiary/profile/detail/output/comparison_view.hpp>
#include <papiary/profile/detail/output/time_plot.hpp>
#include <string>
#include <vector>

#include "study/parts.hpp"
#include "study/study.hpp"

namespace command::study {

// One figure of the runs on one side.
class Spread {
 public:
  void add(Estimate value) {
    values_.insert(std::ranges::upper_bound(values_, value.value, {}, &Estimate::value), value);
  }

  [[nodiscard]] bool is_empty() const noexcept { return values_.empty(); }

  // These three need a value.
  [[nodiscard]] double least() const noexcept { return values_.front().value; }
  [[nodiscard]] double most() const noexcept { return values_.back().value; }
  [[nodiscard]] Estimate median() const noexcept {
    const Estimate upper = values_[values_.size() / 2];
    const Estimate lower = values_[(values_.size() - 1) / 2];
    return {(upper.value + lower.value) / 2, std::max(upper.margin, lower.margin)};
  }

 private:
  std::vector<Estimate> values_;  // From the least up.
};

struct Change {
  Spread before;
  Spread after;

  [[nodiscard]] double growth() const noexcept {
    return after.median().value - before.median().value;
  }

  [[nodiscard]] bool is_beyond_spread() const noexcept {
    return after.least() > before.most() || after.most() < before.least();
  }
};

// The earlier runs come first.
struct Sides {
  Runs runs;
  std::size_t earlier_count;

  [[nodiscard]] std::size_t later_count() const noexcept { return runs.size() - earlier_count; }
  [[nodiscard]] bool are_one_pair() const noexcept { return runs.size() == 2; }

  [[nodiscard]] bool have_several_ranks() const {
    return std::ranges::any_of(runs, [](const Run& run) { return run.ranks() > 1; });
  }

  // `figure(i)` gives that of the i-th run as an `Estimate`, or an optional one.
  template <class Figure>
  [[nodiscard]] Change change_of(Figure figure) const {
    Change change;
    for (std::size_t i = 0; i < runs.size(); ++i) {
      if (const std::optional<Estimate> value = figure(i))
        (i < earlier_count ? change.before : change.after).add(*value);
    }
    return change;
  }

  [[nodiscard]] Change time() const {
    return change_of([&](std::size_t i) { return Estimate{runs[i].seconds}; });
  }
};

enum class Direction { faster, same, slower };

// A change of at most `tolerance`, or within the spread of the runs, is none. `compare` passes 5%,
// or its threshold if that is less.
inline Direction direction_of(const Change& time, double tolerance) noexcept {
  if (!time.is_beyond_spread() || std::abs(time.growth()) <= tolerance * time.before.median().value)
    return Direction::same;
  return time.growth() < 0 ? Direction::faster : Direction::slower;
}

inline std::string speed_in_words(const Change& time, double tolerance) {
  const double ratio = time.before.median().value / time.after.median().value;
  const Direction direction = direction_of(time, tolerance);
  if (direction == Direction::same)
    return std::abs(1 / ratio - 1) <= tolerance ? "about as fast" : "no change beyond the spread";
  return direction == Direction::faster ? so_many_times(ratio) + " faster"
                                        : so_many_times(1 / ratio) + " slower";
}

// Empty if a side has no time.
inline std::string headline(const Sides& sides, double tolerance) {
  const Change time = sides.time();
  if (!(std::min(time.before.least(), time.after.least()) > 0)) return {};
  std::string text = concat({capitalised(speed_in_words(time, tolerance)), ": ",
                             readable(time.before.median().value, "s"), " before and ",
                             readable(time.after.median().value, "s"), " after"});
  const Change rest = sides.change_of([&](std::size_t i) {
    return Estimate{sides.runs[i].seconds - max_of(sides.runs[i].data().start_up_time)};
  });
  if (rest.before.least() > 0 && rest.after.least() > 0 &&
      direction_of(rest, tolerance) != direction_of(time, tolerance))
    text += ". Without start-up: " + speed_in_words(rest, tolerance);
  return text + ".";
}

// What the medians of a headline rest on; empty for one pair.
inline std::string spread_in_words(const Sides& sides) {
  if (sides.are_one_pair()) return {};
  const auto side = [](std::size_t runs, std::string_view noun, const Spread& time) {
    return concat({so_many(static_cast<long long>(runs), noun), " of ",
                   runs > 1 ? readable(time.least(), "s") + " to " : "",
                   readable(time.most(), "s")});
  };
  const Change time = sides.time();
  return concat({"These are the medians of ", side(sides.earlier_count, "earlier run", time.before),
                 ", and ", side(sides.later_count(), "later run", time.after), "."});
}

// Empty if all runs have one size.
inline std::string sizes_in_words(const Sides& sides) {
  const Run& first = sides.runs.front();
  const auto other = std::ranges::find_if(sides.runs, [&](const Run& run) {
    return run.ranks() != first.ranks() || run.threads() != first.threads();
  });
  if (other == sides.runs.end()) return {};
  return concat({"The sizes differ: ", first.file, " has ", size_of_run(first.data()), ", and ",
                 other->file, " has ", size_of_run(other->data()), "."});
}

inline std::string plot_of_times(const Sides& sides) {
  const auto count = static_cast<double>(sides.runs.size());
  std::vector<html::TimeBar> bars;
  for (const Run& run : sides.runs) {
    const auto place = static_cast<double>(bars.size());
    bars.push_back({run.file, time_parts_of(run.data()), place / count, (place + 1) / count});
    if (!(bars.back().parts.sum() > 0)) return {};
  }
  const double border = static_cast<double>(sides.earlier_count) / count;
  const auto least_known = std::ranges::min_element(sides.runs, {}, has_mpi_time);
  return html::time_plot(
      bars,
      {sides.have_several_ranks() ? "run (a bar is the mean of its ranks)" : "run",
       {{border / 2, "before"}, {(1 + border) / 2, "after"}}},
      least_known->data());
}

// Remarks on what the table of changes does not show.
inline Words remarks_on_changes(const Sides& sides, const std::vector<Part>& parts) {
  Words remarks;
  const auto start_up = std::ranges::find(parts, cause::start_up, &Part::name);
  if (start_up != parts.end()) {
    const Change time = sides.change_of([&](std::size_t i) { return start_up->times[i].mean; });
    remarks.push_back(concat({"Start-up took ", readable(time.before.median().value, "s"),
                              " before and ", readable(time.after.median().value, "s"),
                              " after. Only regions that are marked in it are gated."}));
  }
  const auto unsampled = std::ranges::find_if_not(sides.runs, has_samples_of_time);
  if (unsampled != sides.runs.end() && std::ranges::any_of(sides.runs, has_samples_of_time))
    remarks.push_back("Functions are not compared, since " + unsampled->file +
                      " has no samples of CPU time.");
  return remarks;
}

inline std::string growth_cell(const Part& part, const Change& time) {
  const double margin = std::hypot(time.before.median().margin, time.after.median().margin);
  std::string cell = part.cell({std::abs(time.growth()), margin});
  return cell.insert(cell.starts_with('~') ? 1 : 0, time.growth() > 0 ? "+" : "-");
}

inline std::string relative_cell(const Part& part, const Change& time) {
  const double change =
      relative_change(time.before.median().value, time.after.median().value).value_or(0);
  if (part.kind != Kind::function || change > most_in_percent) return change_cell(change);
  return (change > 0 ? "+" : "") + whole_percent(change);
}

inline Section largest_changes(const Sides& sides) {
  constexpr double least_change = 0.01;
  const std::vector<Part> parts = Parts{sides.runs}.all();
  std::vector<Change> changes;  // These two by part.
  std::vector<double> sizes;
  for (const Part& part : parts) {
    const Change& change =
        changes.emplace_back(sides.change_of([&](std::size_t i) { return part.times[i].mean; }));
    const bool is_real = change.is_beyond_spread() &&
                         differ_beyond_noise(change.before.median(), change.after.median());
    sizes.push_back(is_real ? std::abs(change.growth()) : 0);
  }
  const std::vector<std::size_t> shown =
      largest_parts(parts, sizes, least_change * sides.time().before.median().value);
  const double largest = std::ranges::max(sizes);

  Section section{.heading = "What changed most",
                  .sheet = {.name_title = "part of the run"},
                  .remarks = remarks_on_changes(sides, parts),
                  .bars = {"size of change", readable(largest, "s")},
                  .plot = plot_of_times(sides)};
  section.remarks.insert(section.remarks.begin(),
                         shown.empty()
                             ? concat({"No part changed by over 1% of the earlier run, beyond ",
                                       sides.are_one_pair() ? "" : "the spread of the runs and ",
                                       "the noise of sampling."})
                             : legend_of(parts, shown, "A function has its own CPU time."));
  Sheet& sheet = section.sheet;
  for (const std::size_t i : shown)
    sheet.lines.push_back({parts[i].name, 0, "", sizes[i] / largest});
  const auto add = [&](Sheet::Column column, auto cell) {
    sheet.add(std::move(column),
              [&](std::size_t line) { return cell(parts[shown[line]], changes[shown[line]]); });
  };
  add({sides.have_several_ranks() ? "mean of the ranks" : "time", "before"},
      [](const Part& part, const Change& time) { return part.cell(time.before.median()); });
  add({"", "after"},
      [](const Part& part, const Change& time) { return part.cell(time.after.median()); });
  add({"change", "in time"}, growth_cell);
  add({"", "relative"}, relative_cell);
  return section;
}

}  // namespace command::study
