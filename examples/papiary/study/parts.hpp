#pragma once

// The parts of several runs, side by side. A run's causes, such as start-up, imbalance and
// computing, add up to its time. Its regions, MPI calls and functions say where that time is, and
// the wait for a CPU is in all of them.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <papiary/profile/detail/output/calls_view.hpp>
#include <papiary/profile/detail/output/figures.hpp>
#include <papiary/profile/detail/output/samples_view.hpp>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "study/runs.hpp"

namespace command::study {

enum class Kind { cpu_wait, cause, region, function, call };

struct PartTime {
  Estimate mean{};     // Of a rank. A function has the CPU time of all its threads.
  Estimate slowest{};  // What the part adds to the run: that of its slowest rank and thread.

  static PartTime exactly(double seconds) noexcept { return {{seconds}, {seconds}}; }
};

struct Part {
  Kind kind;
  std::string name;             // Printable. That of a region or function says which it is.
  std::vector<PartTime> times;  // By run.
  bool is_rest = false;         // Whether it is what the other causes leave of a run.

  [[nodiscard]] std::string cell(Estimate time) const {
    return kind == Kind::function && time.value > 0 ? readable(time, "s")
                                                    : readable(time.value, "s");
  }
};

namespace cause {
inline constexpr const char* start_up = "start-up";
inline constexpr const char* communication = "MPI communication";
inline constexpr const char* imbalance = "imbalance of the ranks";
inline constexpr const char* idle_threads = "idle threads";
inline constexpr const char* files = "files";
inline constexpr const char* asleep = "sleep";
}  // namespace cause

// A margin is two standard errors. Among many functions, some differ by that much by chance. So a
// difference counts from three.
inline bool differ_beyond_noise(Estimate a, Estimate b) noexcept {
  return std::abs(a.value - b.value) > 1.5 * std::hypot(a.margin, b.margin);
}

inline bool has_samples_of_time(const Run& run) noexcept {
  const std::optional<Samples>& samples = run.data().samples;
  return samples && are_of_time(*samples);
}

inline bool has_mpi_time(const Run& run) { return knows_mpi_time(run.data()); }

class Parts {
 public:
  explicit Parts(const Runs& runs) : runs_{runs} {
    const bool all_marked =
        std::ranges::all_of(runs, [](const Run& run) { return has_marks(run.data().regions); });
    const bool all_sampled = std::ranges::all_of(runs, has_samples_of_time);
    const bool all_have_calls = std::ranges::all_of(runs, [](const Run& run) {
      return has_mpi_time(run) || !joined_calls(run.data().regions).empty();
    });
    for (; run_ < runs.size(); ++run_) {
      add_causes(runs[run_]);
      if (all_marked) add_regions(runs[run_]);
      if (all_have_calls) add_calls(runs[run_]);
      if (all_sampled) add_functions(runs[run_]);
    }
  }

  // The parts that every run has measured. A cause that some run has not measured stays in
  // computing. A run that lacks a region, call or function has 0 of it.
  [[nodiscard]] std::vector<Part> all() && {
    std::vector<Part> parts;
    Part rest{Kind::cause,
              std::ranges::all_of(runs_, has_mpi_time) ? "computing" : "computing or MPI",
              {},
              true};
    for (const Run& run : runs_) rest.times.push_back(PartTime::exactly(run.seconds));
    for (auto& [key, entry] : entries_) {
      if (!entry.is_measured) continue;
      for (std::size_t i = 0; key.first == Kind::cause && i < runs_.size(); ++i)
        rest.times[i] = PartTime::exactly(
            std::max(0.0, rest.times[i].mean.value - entry.part.times[i].mean.value));
      parts.push_back(std::move(entry.part));
    }
    parts.push_back(std::move(rest));
    return parts;
  }

 private:
  struct Entry {
    Part part;
    bool is_measured = true;
  };

  // Adds to what the part has already, since a function may be in several libraries, and two paths
  // may read alike.
  void add(Kind kind, const std::string& key, const std::string& name,
           std::optional<PartTime> time) {
    Entry& entry =
        entries_.try_emplace({kind, key}, Entry{{kind, name, std::vector<PartTime>(runs_.size())}})
            .first->second;
    entry.is_measured = entry.is_measured && time;
    for (Estimate PartTime::* const member : {&PartTime::mean, &PartTime::slowest}) {
      Estimate& sum = entry.part.times[run_].*member;
      const Estimate term = time.value_or(PartTime{}).*member;
      sum = {sum.value + term.value, std::hypot(sum.margin, term.margin)};
    }
  }

  void add_figure(Kind kind, const char* name, bool is_measured, double seconds) {
    add(kind, name, name, is_measured ? std::optional{PartTime::exactly(seconds)} : std::nullopt);
  }

  void add_causes(const Run& run) {
    const ReportData& data = run.data();
    const TimeParts parts = time_parts_of(data);
    double communication = parts.communication;
    double imbalance = 0;
    if (const std::optional<papiary::Efficiency> efficiency = efficiency_of(data)) {
      const double seconds = max_of(time_after_start_up(data));
      communication = seconds * (1 - efficiency->communication);
      imbalance = seconds * (efficiency->communication - efficiency->parallel);
    }
    const std::optional<double> of_threads = thread_efficiency_of(data);
    add_figure(Kind::cpu_wait, "waiting for a CPU", data.cpu_wait_time.has_value(),
               mean_of(data.cpu_wait_time));
    add_figure(Kind::cause, cause::start_up, data.start_up_time.has_value(),
               max_of(data.start_up_time));
    add_figure(Kind::cause, cause::communication, has_mpi_time(run), communication);
    add_figure(Kind::cause, cause::imbalance, has_mpi_time(run), imbalance);
    add_figure(Kind::cause, cause::idle_threads, of_threads || run.threads() == 1,
               data.team_time.value_or(papiary::Statistic{}).sum * (1 - of_threads.value_or(1)) /
                   run.ranks());
    add_figure(Kind::cause, cause::files, data.file_time.has_value(),
               parts.files + delay_of_mpi_io(data));
    add_figure(Kind::cause, cause::asleep, data.sleep_time.has_value(), parts.asleep);
  }

  // Where MPI's calls are not recorded, ranks may wait outside the regions. So only what the
  // slowest ranks leave is sure to have made the run longer.
  static PartTime time_outside(const Run& run, double mean) {
    if (has_mpi_time(run)) return PartTime::exactly(mean);
    const RegionTree& tree = run.data().regions;
    double rest = run.seconds;
    for (std::size_t row = 0; row < tree.rows.size();) {
      const bool is_root = tree.rows[row].kind == papiary::RegionKind::root;
      if (!is_root) rest -= max_of(tree.rows[row].statistics[time_metric]);
      row = is_root ? row + 1 : tree.ends[row];
    }
    return {{mean}, {std::max(0.0, std::min(rest, mean))}};
  }

  // Adds the regions' self times. That of the slowest rank is known only where no other marked
  // region is inside.
  void add_regions(const Run& run) {
    const RegionTree& tree = run.data().regions;
    const auto add_outside = [&](std::optional<double> mean) {
      add(Kind::region, "", "time outside regions",
          mean ? std::optional{time_outside(run, *mean)} : std::nullopt);
    };
    if (const Shares shares{run.data()}; shares.outside) add_outside(shares.outside_time);
    std::vector<bool> has_marks_inside(tree.rows.size() + 1);
    for (std::size_t row = tree.rows.size(); row-- > 0;) {
      if (is_in_mpi(tree, row)) continue;
      has_marks_inside[tree.index.parent(row + 1)] = true;
      const auto self = as_shown(tree, row, time_metric, self_of(tree, row, time_metric));
      if (tree.rows[row].kind == papiary::RegionKind::root) {
        add_outside(self);
        continue;
      }
      const auto own = has_marks_inside[row + 1] ? std::nullopt : useful_time_of(tree, row);
      const std::string path = path_of(tree, row, "/");
      add(Kind::region, path, "region " + path,
          self ? std::optional{PartTime{{*self}, {own ? own->max : *self}}} : std::nullopt);
    }
  }

  // The rank that spends most in a call mostly waits, so the mean stands for the slowest too.
  void add_calls(const Run& run) {
    for (const JoinedCall& call : joined_calls(run.data().regions))
      add(Kind::call, call.name, call.name, PartTime::exactly(call.seconds / run.ranks()));
  }

  void add_functions(const Run& run) {
    const ReportData& data = run.data();
    if (!data.samples) return;
    const RegionTree& tree = data.samples->functions;
    const ShortNames names{*data.samples};
    // What should have been sampled, and was not, may have been any function's.
    const double missed =
        (mean_of(data.unsampled_lost_time) + mean_of(data.unsampled_thread_time)) * run.ranks() /
        sum_of_all(data.samples->stacks).over_ranks.sum;
    const auto widened = [&](Estimate time) {
      return Estimate{time.value, time.margin + missed * time.value};
    };
    for (std::size_t row = 0; row < tree.rows.size(); ++row) {
      const Sampled own = sampled_at(tree, row);
      if (tree.rows[row].depth != 1 || !(own.samples > 0) || !(own.over_ranks.sum > 0)) continue;
      const Estimate mean = Sampled::estimate(own.over_ranks.mean(), own.samples);
      const Estimate of_rank = own.imbalance() ? own.largest() : mean;
      const double excess = mean_of(tree.rows[row].statistics[thread_excess_metric]) / mean.value;
      const double of_thread = std::min(1.0, (1 + (run.threads() - 1) * excess) / run.threads());
      add(Kind::function, tree.rows[row].name,
          "function " + cut_to(60, printable(names.of(tree.rows[row]))),
          PartTime{widened(mean),
                   widened({of_rank.value * of_thread, of_rank.margin * of_thread})});
    }
  }

  const Runs& runs_;
  std::size_t run_ = 0;
  std::map<std::pair<Kind, std::string>, Entry> entries_;
};

inline constexpr int most_of_a_kind = 4;

// The positions of the largest `sizes` over `least`, by part, with only a few of each kind.
inline std::vector<std::size_t> largest_parts(const std::vector<Part>& parts,
                                              const std::vector<double>& sizes, double least) {
  std::vector<double> known = sizes;
  for (double& size : known) size = size > least ? size : 0;
  std::map<Kind, int> taken;
  std::vector<std::size_t> positions;
  for (const std::size_t i : ranked(known, 0)) {
    if (known[i] > 0 && ++taken[parts[i].kind] <= most_of_a_kind) positions.push_back(i);
  }
  std::ranges::sort(positions, {},
                    [&](std::size_t i) { return std::tuple{parts[i].kind, -known[i], i}; });
  return positions;
}

// How to read a sheet of these parts; empty if it has only causes.
inline std::string legend_of(const std::vector<Part>& parts, const std::vector<std::size_t>& shown,
                             std::string_view of_functions) {
  const auto has = [&](Kind kind) {
    return std::ranges::any_of(shown, [&](std::size_t i) { return parts[i].kind == kind; });
  };
  const bool is_mixed = parts[shown.front()].kind != parts[shown.back()].kind;
  std::string text = is_mixed ? "These parts overlap, and do not add up." : "";
  if (has(Kind::region)) add_to_list(text, " ", "A region has its self time.");
  if (has(Kind::function)) add_to_list(text, " ", of_functions);
  const auto is_full = [&](std::size_t one) {
    return std::ranges::count(shown, parts[one].kind,
                              [&](std::size_t i) { return parts[i].kind; }) == most_of_a_kind;
  };
  if (std::ranges::any_of(shown, is_full))
    add_to_list(text, " ", "Only the largest of each kind are listed.");
  return text;
}

}  // namespace command::study
