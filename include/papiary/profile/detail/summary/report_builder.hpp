#pragma once

// Joins measurements by region path and metric, for threads and for ranks alike.

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/detail/summary/values.hpp"
#include "papiary/profile/report.hpp"

namespace papiary::detail {

class ReportBuilder {
 public:
  static constexpr std::size_t root = RegionIndex::root;

  explicit ReportBuilder(StatisticsOver over) { data_.over = over; }

  // Values that were measured in different ways cannot be added, so they get a column each.
  std::size_t metric(const Metric& wanted) {
    for (std::size_t i = 0; i < data_.metrics.size(); ++i) {
      Metric merged = wanted;
      merged.overhead = data_.metrics[i].overhead;
      if (merged != data_.metrics[i]) continue;
      data_.metrics[i].overhead = std::max(merged.overhead, wanted.overhead);
      return i;
    }
    data_.metrics.push_back(wanted);
    return data_.metrics.size() - 1;
  }

  // For the builder's first use: the columns as they are, "calls" and "time" included.
  void set_metrics(std::vector<Metric> metrics) { data_.metrics = std::move(metrics); }

  // Makes room for so many regions at once.
  void reserve(std::size_t regions) {
    rows_.reserve(regions + 1);
    index_.reserve(regions);
  }

  std::size_t region(std::size_t parent, std::string_view name) {
    const auto name_of = [&](std::size_t id) { return std::string_view{rows_[id].result.name}; };
    if (const std::size_t known = index_.find(parent, name, name_of); known != root) return known;
    rows_.push_back({{std::string{name}, length(parent), false, {}}});
    const std::size_t id = index_.add(parent, name);
    Row& above = rows_[parent];
    (above.first_child == root ? above.first_child : rows_[above.last_child].next_sibling) = id;
    above.last_child = id;
    return id;
  }

  [[nodiscard]] std::size_t size() const noexcept { return rows_.size(); }
  [[nodiscard]] std::size_t parent(std::size_t id) const noexcept { return index_.parent(id); }

  // How many names the region's path has.
  [[nodiscard]] std::size_t length(std::size_t id) const noexcept {
    return id == root ? 0 : rows_[id].result.depth + 1;
  }

  [[nodiscard]] std::string path(std::size_t id) const {
    std::string text = rows_[id].result.name;
    for (id = parent(id); id != root; id = parent(id)) text.insert(0, rows_[id].result.name + "/");
    return text;
  }

  void add(std::size_t id, std::size_t column, const Statistic& statistic) {
    auto& statistics = rows_[id].result.statistics;
    statistics.resize(data_.metrics.size());
    merge(statistics[column], statistic);
  }

  void add_longest_visit(std::size_t id, const Statistic& time) {
    merge(rows_[id].longest_visit, time);
    has_longest_visits_ = true;
  }

  [[nodiscard]] bool has(std::size_t id, std::size_t column) const noexcept {
    const auto& statistics = rows_[id].result.statistics;
    return column < statistics.size() && statistics[column];
  }

  // Takes away the values of so many columns, and returns whether there were any.
  bool drop(std::size_t id, std::size_t first, std::size_t columns) noexcept {
    bool dropped = false;
    for (std::size_t column = first; column < first + columns; ++column) {
      if (!has(id, column)) continue;
      rows_[id].result.statistics[column].reset();
      dropped = true;
    }
    return dropped;
  }

  void mark_open(std::size_t id) noexcept { rows_[id].result.open = true; }

  void add_participants(int count) noexcept { data_.participants += count; }

  // Where two differ in a fact or a label, the earlier one's stays; of "threads", the larger.
  void add_run(const Run& run, const Texts& facts, const Texts& labels) {
    if (run.time) merge(data_.run.time, *run.time);
    if (run.mpi_share) merge(data_.run.mpi_share, *run.mpi_share);
    for (const auto& [name, value] : facts) {
      std::string& known = data_.facts[name];
      const bool more = name == "threads" && std::atoi(value.c_str()) > std::atoi(known.c_str());
      if (known.empty() || more) known = value;
    }
    data_.labels.insert(labels.begin(), labels.end());
  }

  // The list is bounded, so that ranks with a message each do not grow it.
  void add(Problem problem) {
    const auto position = [&] {
      return std::ranges::find(data_.problems, problem.message, &Problem::message);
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

  // `convert(metric, statistic)` gives what is added for each statistic of `other`. If that is the
  // report of one process, `rank` is whose.
  template <class Convert>
  void add_regions(const Report& other, Convert convert, int rank = 0) {
    merge_time(other.metrics()[time_metric]);
    std::vector<std::size_t> columns{calls_metric, time_metric};
    for (const Metric& event : std::span{other.metrics()}.subspan(first_event_metric)) {
      columns.push_back(metric(event));
    }
    reserve(other.regions().size());
    std::vector<std::size_t> ancestors{root};
    for (std::size_t at = 0; const RegionResult& row : other.regions()) {
      ancestors.resize(row.depth + 1);
      const std::size_t id = region(ancestors.back(), row.name);
      ancestors.push_back(id);
      if (row.open) mark_open(id);
      if (const std::optional<Statistic> longest = longest_visit_of(data_of(other), at)) {
        add_longest_visit(id, convert(other.metrics()[time_metric], *longest));
      }
      add_spread(id, spread_of(data_of(other), at++), rank);
      for (std::size_t i = 0; i < columns.size(); ++i) {
        if (const auto& from = row.statistics[i]) {
          add(id, columns[i], convert(other.metrics()[i], *from));
        }
      }
    }
    for (const std::string& note : other.notes()) add_note(note);
  }

  Report finish() && {
    data_.regions.reserve(rows_.size() - 1);
    data_.spreads.reserve(spreads_.size());
    if (has_longest_visits_) data_.longest_visits.reserve(rows_.size() - 1);
    if (!spreads_.empty()) spreads_.resize(rows_.size());
    for (std::size_t id = rows_[root].first_child; id != root; id = after(id)) {
      rows_[id].result.statistics.resize(data_.metrics.size());
      data_.regions.push_back(std::move(rows_[id].result));
      if (!spreads_.empty()) data_.spreads.push_back(spreads_[id]);
      if (has_longest_visits_) data_.longest_visits.push_back(rows_[id].longest_visit);
    }
    if (!data_.facts.empty()) {
      const bool ranks = data_.over == StatisticsOver::ranks;
      data_.facts["ranks"] = decimal(ranks ? data_.participants : 1);
      if (!ranks) data_.facts["threads"] = decimal(data_.participants);
    }
    for (const Metric& metric : data_.metrics) {
      if (std::ranges::count(data_.metrics, metric.name, &Metric::name) == 1) continue;
      add({metric.name + " was measured with different options, and has a column for each", 0,
           data_.participants});
    }
    for (Problem& problem : data_.problems) {
      problem.count = std::min(problem.count, data_.participants);
    }
    return make_report(std::move(data_));
  }

 private:
  static constexpr std::size_t max_messages = 100;

  struct Row {
    RegionResult result;
    std::optional<Statistic> longest_visit{};
    std::size_t first_child = root;
    std::size_t last_child = root;
    std::size_t next_sibling = root;
  };

  // Time has one column. Only a report that no profiler made has no overhead.
  void merge_time(const Metric& other) {
    Metric& time = data_.metrics[time_metric];
    if (time.overhead && other.overhead && time.overhead_subtracted != other.overhead_subtracted) {
      add({"the overhead was subtracted from the time of some ranks only", 0, 1});
    }
    time.overhead = std::max(time.overhead, other.overhead);
    time.overhead_subtracted = time.overhead_subtracted || other.overhead_subtracted;
  }

  void add_spread(std::size_t id, ThreadSpread spread, int rank) {
    if (!spread.time || !spread.imbalance) return;
    spreads_.reserve(rows_.capacity());
    spreads_.resize(rows_.size());
    spread.time->max_at += rank;
    spread.imbalance->max_at += rank;
    merge(spreads_[id].time, *spread.time);
    merge(spreads_[id].imbalance, *spread.imbalance);
  }

  // The next region, depth first.
  [[nodiscard]] std::size_t after(std::size_t id) const noexcept {
    if (rows_[id].first_child != root) return rows_[id].first_child;
    while (id != root && rows_[id].next_sibling == root) id = parent(id);
    return rows_[id].next_sibling;
  }

  ReportData data_;
  std::vector<Row> rows_{Row{}};
  RegionIndex index_;
  std::vector<ThreadSpread> spreads_;  // By region, once reports have been added.
  bool has_longest_visits_ = false;
};

}  // namespace papiary::detail
