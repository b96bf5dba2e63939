// Runs of several sizes: their speed-up, and the region that stops scaling.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <papiary/profile/detail/output/html_rows.hpp>
#include <papiary/profile/detail/output/position.hpp>
#include <papiary/profile/detail/report/losses.hpp>
#include <stdexcept>

#include "verbs.hpp"

namespace command {
namespace {

using namespace papiary::detail;

struct Run {
  explicit Run(const std::string& path) : file{path}, report{load(path)} {
    const ReportData& data = data_of(report);
    const RegionTree& tree = data.regions;
    if (const std::string why = why_cut_short(data); !why.empty())
      throw std::invalid_argument{path + ' ' + printable(why)};
    ranks = rank_count(tree);
    threads =
        number_in_fact<int>(data, "threads").value_or(is_reduced(tree) ? 1 : tree.participants);
    seconds = data.run_time ? data.run_time->max : Shares{data}.whole / ranks;
    if (!(seconds > 0)) throw std::invalid_argument{path + " has no time"};
  }

  // What the region itself adds to the run's time. In an MPI call that is the least of any rank,
  // since the rest is waiting for some other region.
  [[nodiscard]] double own_seconds(const Path& path) const {
    const RegionTree& tree = regions_of(report);
    const RegionTree::Row row = tree.row_at(path);
    const auto time = row ? tree.rows[*row].statistics[time_metric] : std::nullopt;
    if (!row || !time) return 0;
    if (is_mpi_call(tree, *row))
      return !is_reduced(tree) ? time->max : time->contributors < ranks ? 0 : time->min;
    if (tree.ends[*row] == *row + 1) return time->max;
    return as_shown(tree, *row, time_metric, remainder_of(tree, *row, time_metric)).value_or(0);
  }

  std::string file;
  papiary::Report report;
  int ranks = 1;
  int threads = 1;
  double seconds = 0;
  int size = 1;
};

class Study {
 public:
  // A run's size is its ranks, or its threads if all runs have as many ranks.
  Study(const Words& paths, Scaling scaling)
      : runs_{paths.begin(), paths.end()}, scaling_{scaling} {
    if (runs_.size() < 2) throw std::invalid_argument{"scale needs runs of two sizes or more"};
    const bool by_threads =
        std::ranges::count(runs_, runs_.front().ranks, &Run::ranks) == std::ssize(runs_);
    unit_ = by_threads ? "threads" : "ranks";
    for (Run& run : runs_) run.size = std::max(by_threads ? run.threads : run.ranks, 1);
    std::ranges::sort(runs_, {}, &Run::size);
    if (const auto twin = std::ranges::adjacent_find(runs_, {}, &Run::size); twin != runs_.end())
      throw std::invalid_argument{twin->file + " and " + twin[1].file +
                                  " are runs of the same size. Give one of each size"};
  }

  [[nodiscard]] std::string title() const {
    return concat({scaling_ == Scaling::weak ? "Weak" : "Strong", " scaling from ",
                   decimal(runs_.front().size), " to ", decimal(runs_.back().size), " ", unit_});
  }

  // The region whose time in the largest run is furthest above the ideal.
  [[nodiscard]] std::string verdict() const {
    const Run& largest = runs_.back();
    const auto ideal = [&](const Run& run, const Path& path) {
      return runs_.front().own_seconds(path) / (scaling_ == Scaling::weak ? 1 : growth(run));
    };
    const auto loss = [&](const Run& run, const Path& path) {
      return (run.own_seconds(path) - ideal(run, path)) / run.seconds;
    };
    const std::vector<Path> paths = paths_of(largest.report);
    const auto worst =
        std::ranges::max_element(paths, {}, [&](const Path& path) { return loss(largest, path); });
    if (worst == paths.end() || loss(largest, *worst) <= least_loss)
      return "No region stops scaling.";
    const auto first =
        std::ranges::find_if(runs_, [&](const Run& run) { return loss(run, *worst) > least_loss; });
    return concat(
        {"The region ",
         path_of(regions_of(largest.report), static_cast<std::size_t>(worst - paths.begin()), "/"),
         " stops scaling at ", decimal(first->size), " ", unit_, ". With ", decimal(largest.size),
         " it takes ", readable(largest.own_seconds(*worst), "s"), ", where ",
         readable(ideal(largest, *worst), "s"), " would be ideal. That costs ",
         percent(loss(largest, *worst)), " of that run."});
  }

  [[nodiscard]] Sheet sheet() const {
    Sheet sheet{.name_title = unit_};
    for (const Run& run : runs_)
      sheet.lines.push_back({decimal(run.size), 0, "", speed_up(run) / growth(run)});
    sheet.add({"time", ""}, [&](std::size_t i) { return readable(runs_[i].seconds, "s"); });
    sheet.add({"speed-up", "measured"},
              [&](std::size_t i) { return fixed(speed_up(runs_[i]), 2); });
    sheet.add({"", "ideal"}, [&](std::size_t i) { return fixed(growth(runs_[i]), 2); });
    sheet.add({"", "of ideal"}, [&](std::size_t i) { return percent(sheet.lines[i].share); });
    add_efficiency_columns(sheet, [&](std::size_t i) { return runs_[i].report.efficiency(); });
    return sheet;
  }

  // The speed-up over the size, on logarithmic axes, so that the ideal is a straight line.
  [[nodiscard]] std::string plot() const {
    double lowest = 0;
    double highest = std::log(growth(runs_.back()));
    const double widest = highest;
    for (const Run& run : runs_) {
      lowest = std::min(lowest, std::log(speed_up(run)));
      highest = std::max(highest, std::log(speed_up(run)));
    }
    const auto x_of = [&](const Run& run) {
      return fixed(40 + 620 * std::log(growth(run)) / widest, 1);
    };
    const auto y_of = [&](double factor) {
      return fixed(270 - 240 * (std::log(factor) - lowest) / (highest - lowest), 1);
    };
    std::string ideal;
    std::string measured;
    std::string marks;
    for (const Run& run : runs_) {
      const std::string x = x_of(run);
      const std::string y = y_of(speed_up(run));
      ideal += concat({x, ",", y_of(growth(run)), " "});
      measured += concat({x, ",", y, " "});
      marks += concat({"<circle r='4' style='fill:var(--warm)' cx='", x, "' cy='", y,
                       "'/><text dy='18' x='", x, "' y='", y, "'>", fixed(speed_up(run), 2),
                       "</text><text y='312' x='", x, "'>", decimal(run.size), "</text>\n"});
    }
    return concat(
        {"<svg viewBox='0 0 700 335' text-anchor='middle' role='img' aria-label='Speed-up'>\n",
         "<path d='M20 295H680' style='stroke:var(--rule)'/><text x='350' y='330'>", unit_,
         "</text>\n",
         "<polyline fill='none' stroke-dasharray='5' style='stroke:var(--faint)' points='", ideal,
         "'/>\n", "<polyline fill='none' stroke-width='2' style='stroke:var(--warm)' points='",
         measured, "'/>\n", marks, "</svg>\n"});
  }

 private:
  [[nodiscard]] double growth(const Run& run) const {
    return static_cast<double>(run.size) / runs_.front().size;
  }

  // In weak scaling a larger run does more work.
  [[nodiscard]] double speed_up(const Run& run) const {
    return runs_.front().seconds / run.seconds * (scaling_ == Scaling::weak ? growth(run) : 1);
  }

  std::vector<Run> runs_;
  Scaling scaling_;
  std::string_view unit_;
};

void write_page(std::ostream& file, const Study& study) {
  Output out{file, "scale", {}};
  out.write({html::head, "<title>", study.title(), "</title>\n<h1>", study.title(),
             "</h1>\n<div class=\"verdict\">", html::text(study.verdict()),
             "</div>\n<h2>Speed-up <small>the dashed line is the ideal</small></h2>\n",
             study.plot(), "<h2>The runs</h2>\n"});
  const Sheet sheet = study.sheet();
  const html::Rows rows{out, sheet};
  for (std::size_t line = 0; line < sheet.lines.size(); ++line)
    rows.write(line, html::bar(0, sheet.lines[line].share));
  rows.finish();
  out.write({"</html>\n"});
  out.finish();
}

}  // namespace

void scale(const Words& paths, Scaling scaling, const std::string& page) {
  if (!page.empty() && !lower_case(page).ends_with(".html"))
    throw std::invalid_argument{page + " must end in .html"};
  const Study study{paths, scaling};
  Output out{std::cout, "scale", {}};
  write_paragraphs(out, {study.title(), study.verdict()});
  out.write({"\n"});
  write_sheet(out, study.sheet());
  out.finish();
  if (!page.empty()) write_file(page, [&](std::ostream& file) { write_page(file, study); });
}

}  // namespace command
