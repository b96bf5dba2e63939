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

#include "papiary/profile/detail/report/values.hpp"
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

  [[nodiscard]] const RegionResult& result(std::size_t id) const noexcept {
    return rows_[id].result;
  }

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

  void add_extra(std::size_t id, std::size_t extra, const Statistic& statistic) {
    extras_[extra].reserve(rows_.capacity());
    extras_[extra].resize(rows_.size());
    merge(extras_[extra][id], statistic);
  }

  void add_series(std::size_t id, std::size_t kind, const Series& series) {
    series_[kind].reserve(rows_.capacity());
    series_[kind].resize(rows_.size());
    series_[kind][id].add(series, series_kinds[kind].most_buckets);
  }

  [[nodiscard]] const std::vector<Problem>& problems() const noexcept { return data_.problems; }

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

  void add_of_run(RunMember member, const std::optional<Statistic>& value) noexcept {
    if (value) merge(data_.*member, *value);
  }

  void add_participants(int count) noexcept { data_.participants += count; }

  // Of two facts or labels with one name, the earlier stays; of two facts "threads", the larger.
  void add_texts(const Texts& facts, const Texts& labels) {
    for (const auto& [name, value] : facts) {
      std::string& known = data_.facts[name];
      const bool more = name == "threads" && std::atoi(value.c_str()) > std::atoi(known.c_str());
      if (known.empty() || more) known = value;
    }
    data_.labels.insert(labels.begin(), labels.end());
  }

  // The list is bounded, so that the report stays small when each rank has a message of its own.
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

  // Adds all of a report over other ranks.
  void add(const ReportData& other) {
    add_participants(other.participants);
    add_texts(other.facts, other.labels);
    for (const auto& [name, member] : run_statistics) add_of_run(member, other.*member);
    merge_time(other.metrics[time_metric]);
    std::vector<std::size_t> columns{calls_metric, time_metric};
    for (const Metric& event : std::span{other.metrics}.subspan(first_event_metric)) {
      columns.push_back(metric(event));
    }
    reserve(other.regions.size());
    std::vector<std::size_t> ancestors{root};
    for (std::size_t row = 0; row < other.regions.size(); ++row) {
      const RegionResult& from = other.regions[row];
      ancestors.resize(from.depth + 1);
      const std::size_t id = ancestors.emplace_back(region(ancestors.back(), from.name));
      if (from.open) mark_open(id);
      for (std::size_t i = 0; i < columns.size(); ++i) {
        if (const auto& statistic = from.statistics[i]) add(id, columns[i], *statistic);
      }
      for (std::size_t extra = 0; extra < extra_count; ++extra) {
        const auto statistic = statistic_of(other, row, column_of_extra(other, extra));
        if (statistic) add_extra(id, extra, *statistic);
      }
      for (std::size_t kind = 0; kind < series_count; ++kind) {
        if (const Series* const series = series_of(other, kind, row)) add_series(id, kind, *series);
      }
    }
    for (const std::string& note : other.notes) add_note(note);
    for (const Problem& problem : other.problems) add(problem);
  }

  Report finish() && {
    data_.regions.reserve(rows_.size() - 1);
    for (std::size_t id = rows_[root].first_child; id != root; id = after(id)) {
      rows_[id].result.statistics.resize(data_.metrics.size());
      data_.regions.push_back(std::move(rows_[id].result));
      for (std::size_t extra = 0; extra < extra_count; ++extra)
        move_entry(extras_[extra], id, data_.extras[extra]);
      for (std::size_t kind = 0; kind < series_count; ++kind)
        move_entry(series_[kind], id, data_.series[kind]);
    }
    divide_bytes_by_calls();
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
    std::size_t first_child = root;
    std::size_t last_child = root;
    std::size_t next_sibling = root;
  };

  // Moves a region's entry to the end of a column of the report, unless no region has one.
  template <class Entry>
  void move_entry(std::vector<Entry>& by_region, std::size_t id, std::vector<Entry>& column) const {
    if (by_region.empty()) return;
    column.reserve(rows_.size() - 1);
    column.push_back(id < by_region.size() ? std::move(by_region[id]) : Entry{});
  }

  // Time has one column. Only a report that no profiler made has no overhead.
  void merge_time(const Metric& other) {
    Metric& time = data_.metrics[time_metric];
    if (time.overhead && other.overhead && time.overhead_subtracted != other.overhead_subtracted) {
      add({"the overhead was subtracted from the time of some ranks only", 0, 1});
    }
    time.overhead = std::max(time.overhead, other.overhead);
    time.overhead_subtracted = time.overhead_subtracted || other.overhead_subtracted;
  }

  // A mean of the threads' or ranks' means would weigh their calls unequally.
  void divide_bytes_by_calls() {
    Statistics& means = data_.extras[extra_named("bytes_per_call")];
    means.assign(data_.extras[extra_named("bytes_sent")].size(), std::nullopt);
    for (std::size_t row = 0; row < means.size(); ++row) {
      const auto bytes = total_of(data_, row, column_of_extra(data_, extra_named("bytes_sent")));
      if (const auto mean = per_call(bytes, total_of(data_, row, calls_metric)))
        means[row] = single(*mean, 0);
    }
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
  Statistics extras_[extra_count];  // These two by region.
  std::vector<Series> series_[series_count];
};

}  // namespace papiary::detail
