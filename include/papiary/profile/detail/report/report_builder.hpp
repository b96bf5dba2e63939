#pragma once

// Joins what threads or ranks say of their run: its regions, samples, facts, problems and notes.

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/detail/report/samples_builder.hpp"
#include "papiary/profile/report.hpp"

namespace papiary::detail {

// The ranks of one job may run different programs, and the heading must not pass them off as one.
inline void add_programs(std::string& known, std::string_view others) {
  constexpr std::string_view separator = " + ";
  constexpr std::size_t longest_list = 200;
  while (!others.empty()) {
    std::string_view name = take_prefix(others, separator);
    if (name.empty()) name = std::exchange(others, {});
    const auto lacks = [&](std::string_view entry) {
      return concat({separator, known, separator}).find(concat({separator, entry, separator})) ==
             std::string::npos;
    };
    if (lacks(name) && known.size() >= longest_list) name = "others";
    if (lacks(name)) add_to_list(known, separator, name);
  }
}

class ReportBuilder {
 public:
  // `columns` is the tree of regions to be, without its rows.
  explicit ReportBuilder(RegionTree columns = {.over = StatisticsOver::ranks})
      : regions{std::move(columns)} {}

  TreeBuilder regions;

  [[nodiscard]] const std::vector<Problem>& problems() const noexcept { return data_.problems; }

  void add_of_run(RunMember member, const std::optional<Statistic>& value) noexcept {
    if (value) merge(data_.*member, *value);
  }

  // Of two facts or labels with one name, the earlier stays. But of two facts "threads" the larger
  // stays, and a failure stays in place of a good exit status.
  void add_texts(const Texts& facts, const Texts& labels) {
    for (const auto& [name, value] : facts) {
      std::string& known = data_.facts[name];
      const bool more = name == "threads" && std::atoi(value.c_str()) > std::atoi(known.c_str());
      if (known.empty() || more || (name == fact::exit_status && known == "0")) known = value;
      if (name == "program" && known != value) add_programs(known, value);
    }
    data_.labels.insert(labels.begin(), labels.end());
  }

  // The list is bounded, so that the report stays small when each rank has a message of its own.
  void add(Problem problem) {
    const auto position = [&] {
      return std::ranges::find_if(data_.problems, [&](const Problem& known) {
        return known.kind == problem.kind && known.message == problem.message;
      });
    };
    if (position() == data_.problems.end() && data_.problems.size() >= max_messages) {
      problem.message = "further problems, which are not listed";
    }
    if (const auto known = position(); known != data_.problems.end()) {
      known->first = std::min(known->first, problem.first);
      known->count += problem.count;
    } else {
      data_.problems.push_back(std::move(problem));
    }
  }

  void add_note(const std::string& note) {
    if (data_.notes.size() < max_messages && std::ranges::count(data_.notes, note) == 0) {
      data_.notes.push_back(note);
    }
  }

  // A note that stands at the top of a view.
  void add_warning(const std::string& note) {
    add_note(note);
    if (std::ranges::count(data_.notes, note) > std::ranges::count(data_.warnings, note))
      data_.warnings.push_back(note);
  }

  // Adds all of a report over other ranks.
  void add(const ReportData& other) {
    if (other.samples && !samples_.add(*other.samples)) {
      add({"the samples of some ranks are missing, since they are of another event", 0, 1,
           ProblemKind::samples});
      return add(without_samples(other));
    }
    // Time has one column. Only a report that no profiler made has no overhead.
    const Metric& ours = regions.metrics()[time_metric];
    const Metric& theirs = other.regions.metrics[time_metric];
    if (ours.overhead && theirs.overhead && ours.overhead_subtracted != theirs.overhead_subtracted)
      add({"the overhead was subtracted from the time of some ranks only", 0, 1});
    regions.add(other.regions);
    add_texts(settle_wait_facts(other), other.labels);
    for (const auto& [name, member] : run_statistics) add_of_run(member, other.*member);
    for (const auto& [name, series] : other.by_rank)
      add_series(data_.by_rank[name], SeriesOver::ranks, series);
    data_.placement.add(other.placement);
    for (const std::string& note : other.notes) add_note(note);
    for (const std::string& warning : other.warnings) add_warning(warning);
    for (const Problem& problem : other.problems) add(problem);
  }

  Report finish() && { return make_report(std::move(*this).finish_data()); }

  // The rows are not linked yet.
  ReportData finish_data() && {
    const RegionTree& tree = data_.regions = std::move(regions).finish();
    data_.samples = std::move(samples_).finish();
    if (!data_.facts.empty()) {
      data_.facts["ranks"] = decimal(is_reduced(tree) ? tree.participants : 1);
      if (!is_reduced(tree)) data_.facts["threads"] = decimal(tree.participants);
    }
    for (const Metric& metric : tree.metrics) {
      if (std::ranges::count(tree.metrics, metric.name, &Metric::name) == 1) continue;
      add({metric.name + " was measured with different options, and has a column for each", 0,
           tree.participants});
    }
    for (Problem& problem : data_.problems)
      problem.count = std::min(problem.count, tree.participants);
    return std::move(data_);
  }

 private:
  static constexpr std::size_t max_messages = 100;

  // The other's facts, to be added. A fact that says where a time went is kept only from the side
  // with more of that time, so this may drop some of the builder's own.
  Texts settle_wait_facts(const ReportData& other) {
    Texts theirs = other.facts;
    for (const auto& [name, member] : facts_of_statistics) {
      const bool have_more = !(data_.*member) || max_of(other.*member) > max_of(data_.*member);
      (have_more ? data_.facts : theirs).erase(name);
    }
    return theirs;
  }

  ReportData data_;
  SamplesBuilder samples_;
};

}  // namespace papiary::detail
