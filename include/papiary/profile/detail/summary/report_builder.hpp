#pragma once

// Joins measurements by region path and metric, for threads and for ranks alike.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/report.hpp"

namespace papiary::detail {

class ReportBuilder {
 public:
  static constexpr std::size_t root = 0;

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

  // Makes room for so many more regions at once.
  void reserve(std::size_t more) {
    if (rows_.size() + more > rows_.capacity()) {
      rows_.reserve(std::max(rows_.size() + more, 2 * rows_.size()));
    }
    if (2 * rows_.capacity() <= index_.size()) return;
    index_.assign(2 * rows_.capacity(), root);
    for (std::size_t id = 1; id < rows_.size(); ++id) {
      slot(rows_[id].parent, rows_[id].result.name) = id;
    }
  }

  std::size_t region(std::size_t parent, std::string_view name) {
    reserve(1);
    std::size_t& id = slot(parent, name);
    if (id != root) return id;
    rows_.push_back({{std::string{name}, length(parent), false, {}}, parent});
    id = rows_.size() - 1;
    Row& above = rows_[parent];
    (above.first_child == root ? above.first_child : rows_[above.last_child].next_sibling) = id;
    above.last_child = id;
    return id;
  }

  [[nodiscard]] std::size_t size() const noexcept { return rows_.size(); }
  [[nodiscard]] std::size_t parent(std::size_t id) const noexcept { return rows_[id].parent; }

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

  void mark_open(std::size_t id) noexcept { rows_[id].result.open = true; }

  void add_participants(int count) noexcept { data_.participants += count; }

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

  // `convert(metric, statistic)` gives what is added for each statistic of `other`.
  template <class Convert>
  void add_regions(const Report& other, Convert convert) {
    merge_time(other.metrics()[time_metric]);
    std::vector<std::size_t> columns{calls_metric, time_metric};
    for (const Metric& event : std::span{other.metrics()}.subspan(first_event_metric)) {
      columns.push_back(metric(event));
    }
    if (rows_.size() == 1) reserve(other.regions().size());
    std::vector<std::size_t> ancestors{root};
    for (const RegionResult& row : other.regions()) {
      ancestors.resize(row.depth + 1);
      const std::size_t id = region(ancestors.back(), row.name);
      ancestors.push_back(id);
      if (row.open) mark_open(id);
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
    for (std::size_t id = rows_[root].first_child; id != root; id = after(id)) {
      rows_[id].result.statistics.resize(data_.metrics.size());
      data_.regions.push_back(std::move(rows_[id].result));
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
    std::size_t parent = root;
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

  // The place in the index that has this region, or else the empty one where it belongs.
  std::size_t& slot(std::size_t parent, std::string_view name) noexcept {
    for (std::size_t at = std::hash<std::string_view>{}(name) + parent * 0x9e3779b9U;; ++at) {
      std::size_t& id = index_[at % index_.size()];
      if (id == root || (rows_[id].parent == parent && rows_[id].result.name == name)) return id;
    }
  }

  // The next region, depth first.
  [[nodiscard]] std::size_t after(std::size_t id) const noexcept {
    if (rows_[id].first_child != root) return rows_[id].first_child;
    while (id != root && rows_[id].next_sibling == root) id = rows_[id].parent;
    return rows_[id].next_sibling;
  }

  ReportData data_;
  std::vector<Row> rows_{Row{}};
  std::vector<std::size_t> index_;
};

}  // namespace papiary::detail
