#pragma once

// Joins measurements by region path and metric, for threads and for ranks alike.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/detail/report/series.hpp"
#include "papiary/profile/detail/report/values.hpp"

namespace papiary::detail {

// `into` may have no contributors yet.
inline void merge(Statistic& into, const Statistic& other) noexcept {
  if (into.contributors == 0) return static_cast<void>(into = other);
  if (other.max > into.max || (other.max == into.max && other.max_at < into.max_at)) {
    into.max = other.max;
    into.max_at = other.max_at;
  }
  into.sum += other.sum;
  if (other.min < into.min) into.min = other.min;
  into.contributors += other.contributors;
}

inline void merge(std::optional<Statistic>& into, const Statistic& other) noexcept {
  merge(into ? *into : into.emplace(), other);
}

class TreeBuilder {
 public:
  static constexpr std::size_t top = RegionIndex::top;

  // `columns` is the tree to be, without its rows.
  explicit TreeBuilder(RegionTree columns) : tree_{std::move(columns)} {}

  [[nodiscard]] const std::vector<Metric>& metrics() const noexcept { return tree_.metrics; }
  void add_participants(int count) noexcept { tree_.participants += count; }
  void add(Caveat caveat) { tree_.caveats.insert(caveat); }

  // Makes room for so many regions at once.
  void reserve(std::size_t regions) {
    rows_.reserve(regions + 1);
    index_.reserve(regions);
  }

  // A path names one row, and kinds are never added up. So of two kinds with one path, the later
  // gets its kind after its name.
  std::size_t region(std::size_t parent, std::string_view name, RegionKind kind) {
    const auto name_at = [&](std::size_t id) { return std::string_view{rows_[id].result.name}; };
    if (const std::size_t known = index_.find(parent, name, name_at); known != top) {
      if (rows_[known].result.kind == kind) return known;
      return region(parent, concat({name, " (", text_of(kind), ")"}), kind);
    }
    rows_.push_back({{std::string{name}, length(parent), false, {}, kind}});
    const std::size_t id = index_.add(parent, name);
    Row& above = rows_[parent];
    (above.first_child == top ? above.first_child : rows_[above.last_child].next_sibling) = id;
    above.last_child = id;
    return id;
  }

  [[nodiscard]] std::size_t size() const noexcept { return rows_.size(); }
  [[nodiscard]] std::size_t parent(std::size_t id) const noexcept { return index_.parent(id); }
  [[nodiscard]] RegionResult& result(std::size_t id) noexcept { return rows_[id].result; }

  // How many names the region's path has.
  [[nodiscard]] std::size_t length(std::size_t id) const noexcept {
    return id == top ? 0 : rows_[id].result.depth + 1;
  }

  [[nodiscard]] std::string path(std::size_t id) const {
    std::string text = rows_[id].result.name;
    for (id = parent(id); id != top; id = parent(id)) text.insert(0, rows_[id].result.name + "/");
    return text;
  }

  void add(std::size_t id, Column column, const Statistic& statistic) {
    RegionResult& region = result(id);
    if (column.extra != nullptr) return merge(region.extras[column.extra->extra], statistic);
    region.statistics.resize(tree_.metrics.size());
    merge(region.statistics[column.metric], statistic);
  }

  [[nodiscard]] bool has(std::size_t id, std::size_t metric) const noexcept {
    const auto& statistics = rows_[id].result.statistics;
    return metric < statistics.size() && statistics[metric];
  }

  // Takes away the values of so many metrics, and returns whether there were any.
  bool drop(std::size_t id, std::size_t first, std::size_t metrics) noexcept {
    bool dropped = false;
    for (std::size_t metric = first; metric < first + metrics; ++metric) {
      if (!has(id, metric)) continue;
      result(id).statistics[metric].reset();
      dropped = true;
    }
    return dropped;
  }

  // Adds all of a tree over other ranks.
  void add(const RegionTree& other) {
    add_participants(other.participants);
    tree_.caveats.insert(other.caveats.begin(), other.caveats.end());
    Metric& time = tree_.metrics[time_metric];
    time.overhead = std::max(time.overhead, other.metrics[time_metric].overhead);
    time.overhead_subtracted |= other.metrics[time_metric].overhead_subtracted;
    std::vector<std::size_t> metrics{calls_metric, time_metric};
    for (const Metric& event : std::span{other.metrics}.subspan(first_event_metric))
      metrics.push_back(place_for(event));

    reserve(other.rows.size());
    std::vector<std::size_t> ancestors{top};
    for (std::size_t row = 0; row < other.rows.size(); ++row) {
      const RegionResult& from = other.rows[row];
      ancestors.resize(from.depth + 1);
      const std::size_t id = ancestors.emplace_back(region(ancestors.back(), from.name, from.kind));
      result(id).open |= from.open;
      result(id).side_by_side |= from.side_by_side;
      for (std::size_t i = 0; i < metrics.size(); ++i) {
        if (const auto& statistic = from.statistics[i]) add(id, metrics[i], *statistic);
      }
      for (const ExtraColumn& column : extra_columns) {
        if (const auto value = statistic_of(other, row, column.extra))
          add(id, column.extra, *value);
      }
      for (const auto& [over, series] : from.series) add_series(result(id), over, series);
    }
  }

  // The rows are not linked yet.
  RegionTree finish() && {
    tree_.rows.reserve(rows_.size() - 1);
    for (std::size_t id = rows_[top].first_child; id != top; id = after(id)) {
      result(id).statistics.resize(tree_.metrics.size());
      tree_.rows.push_back(std::move(result(id)));
    }
    return std::move(tree_);
  }

 private:
  struct Row {
    RegionResult result;
    std::size_t first_child = top;
    std::size_t last_child = top;
    std::size_t next_sibling = top;
  };

  // Values that were measured in different ways cannot be added, so they get a column each.
  std::size_t place_for(const Metric& wanted) {
    for (std::size_t i = 0; i < tree_.metrics.size(); ++i) {
      Metric merged = wanted;
      merged.overhead = tree_.metrics[i].overhead;
      if (merged != tree_.metrics[i]) continue;
      tree_.metrics[i].overhead = std::max(merged.overhead, wanted.overhead);
      return i;
    }
    tree_.metrics.push_back(wanted);
    return tree_.metrics.size() - 1;
  }

  // The next region, depth first.
  [[nodiscard]] std::size_t after(std::size_t id) const noexcept {
    if (rows_[id].first_child != top) return rows_[id].first_child;
    while (id != top && rows_[id].next_sibling == top) id = parent(id);
    return rows_[id].next_sibling;
  }

  RegionTree tree_;
  std::vector<Row> rows_{Row{}};
  RegionIndex index_;
};

}  // namespace papiary::detail
