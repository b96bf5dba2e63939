// Runs of several sizes: their speed-up, the largest that is worth its cores, and what limits it.

#include <algorithm>
#include <stdexcept>

#include "study/scaling_loss.hpp"
#include "study/scaling_plot.hpp"
#include "verbs.hpp"

namespace command {
namespace {

using namespace study;

// The part of the ideal speed-up from which a size is worth its cores.
constexpr double least_efficiency = 0.7;

class Sizes {
 public:
  Sizes(const Words& paths, Scaling scaling)
      : runs_{paths.begin(), paths.end()}, scaling_{scaling} {
    if (runs_.size() < 2) throw std::invalid_argument{"scale needs runs of two sizes or more"};
    for (const Run& run : runs_) {
      if (!(run.seconds > 0)) throw std::invalid_argument{run.file + " has no time"};
    }
    const auto by_size = [&](const Run& run) { return size_of(run); };
    std::ranges::sort(runs_, {}, by_size);
    if (const auto twin = std::ranges::adjacent_find(runs_, {}, by_size); twin != runs_.end()) {
      throw std::invalid_argument{
          concat({twin->file, " and ", twin[1].file,
                  " are runs of the same size: ", size_of_run(twin->data()), ", and ",
                  size_of_run(twin[1].data()), ". Give one of each size"})};
    }
  }

  [[nodiscard]] Study study() const {
    Study study{.title = program_of(runs_) + title(),
                .doubts = {doubt_of_programs(runs_), doubt_of_cpus(runs_)},
                .sections = {speed_ups()},
                .problems = problems_of(runs_)};
    for (const Run& run : runs_) study.inputs.push_back(run.in_words());

    const Run* best = &runs_.front();
    for (const Run& run : runs_) {
      if (efficiency(run) >= least_efficiency) best = &run;
    }
    study.verdict = {worth_in_words(*best)};
    const Run& limited = best == &runs_.back() ? *best : best[1];
    if (1 - efficiency(limited) > least_loss) {
      const ScalingLoss loss{runs_.front(), limited,
                             scaling_ == Scaling::weak ? 1 : 1 / growth(limited)};
      const std::string reach = concat({"The run with ", size_in_words(limited), " reaches ",
                                        efficiency_in_words(limited), " of the ideal. "});
      study.verdict.push_back((&limited == best ? "" : reach) + loss.in_words());
      study.sections.push_back(loss.section(size_in_words(limited)));
    }
    study.verdict.push_back(oddities_up_to(*best));
    return study;
  }

 private:
  [[nodiscard]] bool differ_in(int (Run::*count)() const) const {
    return std::ranges::count(runs_, (runs_.front().*count)(), count) < std::ssize(runs_);
  }

  // Its threads in all, or its ranks if each rank of each run has as many threads.
  [[nodiscard]] long long size_of(const Run& run) const {
    return static_cast<long long>(run.ranks()) * (by_threads_ ? run.threads() : 1);
  }

  [[nodiscard]] std::string size_in_words(const Run& run) const {
    return so_many(size_of(run), by_threads_ ? "thread" : "rank");
  }

  [[nodiscard]] std::string title() const {
    return concat({scaling_ == Scaling::weak ? "Weak" : "Strong", " scaling from ",
                   decimal(size_of(runs_.front())), " to ", size_in_words(runs_.back())});
  }

  [[nodiscard]] std::string_view unit() const noexcept { return by_threads_ ? "threads" : "ranks"; }

  [[nodiscard]] double growth(const Run& run) const {
    return static_cast<double>(size_of(run)) / static_cast<double>(size_of(runs_.front()));
  }

  // In weak scaling a larger run does more work.
  [[nodiscard]] double speed_up(const Run& run) const {
    return runs_.front().seconds / run.seconds * (scaling_ == Scaling::weak ? growth(run) : 1);
  }

  [[nodiscard]] std::string speed_up_in_words(const Run& run) const {
    return speed_up(run) < 0.1 ? readable(speed_up(run), "") : fixed(speed_up(run), 2);
  }

  [[nodiscard]] double efficiency(const Run& run) const { return speed_up(run) / growth(run); }

  // A run that just misses the limit must not read as if it had reached it.
  [[nodiscard]] std::string efficiency_in_words(const Run& run) const {
    const double own = efficiency(run);
    const bool just_misses =
        own < least_efficiency && whole_percent(own) == whole_percent(least_efficiency);
    return (just_misses ? "just under " : "") + whole_percent(own);
  }

  [[nodiscard]] std::string worth_in_words(const Run& best) const {
    const std::string rule =
        concat({"at least ", whole_percent(least_efficiency), " of the ideal speed-up"});
    if (&best == &runs_.front())
      return concat(
          {"No size above ", size_in_words(best), " is worth its cores: none has ", rule, "."});
    return concat({"The largest size that is worth its cores, with ", rule, ", is ",
                   size_in_words(best), ". It reaches ", efficiency_in_words(best),
                   &best == &runs_.back() ? ", and no larger one was run." : "."});
  }

  // What one would not expect of the sizes up to the best; empty if there is nothing.
  [[nodiscard]] std::string oddities_up_to(const Run& best) const {
    constexpr double beyond_caches = 2;
    Words poor;
    for (const Run* run = &runs_.front(); run != &best; ++run) {
      if (efficiency(*run) < least_efficiency) poor.push_back(size_in_words(*run));
    }
    std::string text =
        poor.empty()
            ? ""
            : "Some smaller sizes are not worth their cores: " + in_a_list(poor, " and ") + ".";
    if (efficiency(best) > beyond_caches) {
      add_to_list(
          text, " ",
          scaling_ == Scaling::weak
              ? "The speed-up is far above the ideal. Leave --weak out, unless the work grows with "
                "the size."
              : "The speed-up is far above the ideal. Check that all runs do the same work.");
    }
    return text;
  }

  [[nodiscard]] Section speed_ups() const {
    Section section{.heading = title(), .sheet = {.name_title = unit()}, .bars = {"part of ideal"}};
    Sheet& sheet = section.sheet;
    std::vector<ScalingPoint> points;
    for (const Run& run : runs_) {
      sheet.lines.push_back({decimal(size_of(run)), 0, "", efficiency(run)});
      points.push_back({static_cast<double>(size_of(run)), speed_up(run),
                        concat({size_in_words(run), ": speed-up ", speed_up_in_words(run)})});
    }
    if (by_threads_ && differ_in(&Run::ranks))
      sheet.add({"ranks", ""}, [&](std::size_t i) { return decimal(runs_[i].ranks()); });
    sheet.add({"time", ""}, [&](std::size_t i) { return readable(runs_[i].seconds, "s"); });
    sheet.add({"speed-up", "measured"}, [&](std::size_t i) { return speed_up_in_words(runs_[i]); });
    sheet.add({"", "ideal"}, [&](std::size_t i) { return fixed(growth(runs_[i]), 2); });
    sheet.add({"", "of ideal"}, [&](std::size_t i) { return percent(sheet.lines[i].share); });
    if (std::ranges::any_of(runs_,
                            [](const Run& run) { return run.report.efficiency().has_value(); }))
      add_efficiency_columns(sheet, [&](std::size_t i) { return runs_[i].report.efficiency(); });
    section.plot = scaling_plot(points, std::string{unit()}, least_efficiency);
    return section;
  }

  Runs runs_;
  Scaling scaling_;
  bool by_threads_ = runs_.size() > 1 && differ_in(&Run::threads);
};

}  // namespace

void scale(const Words& paths, Scaling scaling, const std::string& page) {
  check_name_of_page(page);
  const Study study = Sizes{paths, scaling}.study();
  print_doubts(study);
  print_findings(study);
  store_page(page, study);
}

}  // namespace command
