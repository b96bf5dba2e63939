#pragma once

// One thread's values in each region of the report, added up from its nodes.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "papiary/profile/detail/summary/node_regions.hpp"

namespace papiary::detail {

class ThreadTotals {
 public:
  ThreadTotals(TreeBuilder& builder, NodeRegions& regions, const Plan& plan)
      : builder_{builder}, regions_{regions}, plan_{plan}, width_{plan.slots.size()} {}

  // These groups have missed a part of the thread's work, and get no values.
  void leave_out(Groups incomplete) noexcept { incomplete_ |= incomplete; }

  void add_visits(const Node& node, const Tally& tally) {
    const bool some_uncounted = (node.faults & (uncounted | failed_read)) != 0 ||
                                (plan_.per_thread & (~tally.groups | incomplete_)) != 0;
    Row& own = add_to(regions_.region_of(node), tally, 1, true);
    add_series(builder_.result(own.region), SeriesOver::visits, tally.by_visit);
    own.visits += tally.visits;
    own.is_mpi_io = node.role == MpiRole::files;
    own.longest = std::max(own.longest, tally.longest);
    if (tally.bytes) own.bytes = own.bytes.value_or(0) + *tally.bytes;
    own.calls += tally.visits - tally.team_visits;
    own.in_all_visits &= tally.groups;
    move_to_path(node, tally, [&](Row& row) {
      if (tally.visits > 0) row.gained |= tally.groups;
      row.partial = row.partial || some_uncounted;
    });
  }

  // After `add_visits`, which makes the node's row.
  void add_team_cpu(const Node& node) {
    rows_[row_of_[regions_.region_of(node)] - 1].team_cpu += static_cast<double>(node.team_cpu);
  }

  // Another thread's counters cannot be read, so its open visit gets a call and time alone.
  void add_open_visit(const Node& node, double nanoseconds) {
    Tally visit{0, 0, clock_group, std::vector<double>(width_)};
    visit.values[time_metric] = nanoseconds;
    Row& own = add_to(regions_.region_of(node), visit, 1, true);
    own.open_time += nanoseconds;
    own.is_mpi_io = node.role == MpiRole::files;
    own.longest = std::max(own.longest, nanoseconds);
    if (node.team_leader == nullptr) ++own.calls;
    move_to_path(node, visit, [](Row& /*row*/) {});
  }

  // Gives the builder the values, as those of this thread. Adds to `turns` the CPU time for which
  // each region's multiplexed events have taken turns.
  void finish(int thread, std::vector<double>& turns) const {
    turns.resize(builder_.size());
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const Row& row = rows_[i];
      const std::span<const double> values = std::span{values_}.subspan(i * width_, width_);
      const auto add = [&](Column column, double value) {
        builder_.add(row.region, column, single(value, thread));
      };
      turns[row.region] += values[turns_slot];
      if (row.calls > 0) add(calls_metric, row.calls);
      if (row.bytes) add(Extra::bytes_sent, *row.bytes);
      if (row.team_cpu > 0) add(Extra::team_cpu_time, row.team_cpu / 1e9);
      if (row.open_time > 0) add(Extra::open_time, row.open_time / 1e9);
      if (row.partial) add(Extra::uncounted_threads, 1);
      for (std::size_t metric = time_metric; metric < width_; ++metric) {
        const std::optional<double> value = value_for(row, metric, values[metric]);
        if (!value) continue;
        add(metric, *value);
        if (metric == time_metric && row.is_mpi_io) add(Extra::mpi_io_time, *value);
        // Other regions' tasks that ran inside leave the total, but not the longest visit.
        if (metric == time_metric) add(Extra::longest_visit, std::min(row.longest / 1e9, *value));
      }
    }
  }

 private:
  // What the thread has done in one region, even if it only entered regions inside that one.
  struct Row {
    std::size_t region;
    double visits = 0;
    double calls = 0;
    double longest = 0;
    std::optional<double> bytes{};
    bool is_mpi_io = false;
    double team_cpu = 0;
    double open_time = 0;  // Of visits that were counted by the clock, and are not in `visits`.
    Groups in_all_visits = ~Groups{};  // What was counted in every visit to the region itself.
    Groups gained = 0;                 // What was counted in some visit under the region.
    bool partial = false;              // Whether some visit under the region was not counted.
  };

  Row& add_to(std::size_t region, const Tally& tally, double sign, bool own) {
    row_of_.resize(builder_.size());
    if (row_of_[region] == 0) {
      rows_.push_back({region});
      values_.resize(values_.size() + width_);
      row_of_[region] = rows_.size();
    }
    const std::size_t row = row_of_[region] - 1;
    for (std::size_t i = 0; i < width_; ++i) {
      const Slot& slot = plan_.slots[i];
      if ((slot.group & tally.groups) != 0 && (own || !slot.instant))
        values_[row * width_ + i] += sign * tally.values[i];
    }
    return rows_[row];
  }

  // A visit's values are contained in those of the regions that its thread had open, but belong in
  // the regions of its path. The two differ for a worker's region, and for a task that ran inside
  // another region. `on_gain(row)` is called for each region that gains the values.
  template <class OnGain>
  void move_to_path(const Node& node, const Tally& tally, OnGain on_gain) {
    std::size_t to = regions_.parent_of(node);
    std::size_t from = regions_.region_of(meant_enclosing(node));
    while (to != from) {
      const bool gains = builder_.length(to) >= builder_.length(from);
      std::size_t& region = gains ? to : from;
      Row& row = add_to(region, tally, gains ? 1 : -1, false);
      if (gains) on_gain(row);
      region = builder_.parent(region);
    }
  }

  [[nodiscard]] std::optional<double> value_for(const Row& row, std::size_t metric,
                                                double total) const {
    if (metric == time_metric && row.open_time > 0) return std::max(total, 0.0) / 1e9;
    const Slot& slot = plan_.slots[metric];
    const Groups counted = row.visits > 0 ? row.in_all_visits : row.gained;
    if ((counted & ~incomplete_ & slot.group) == 0) return std::nullopt;
    // A worker adds its own events to a region that it did not enter, but not its time, nor the
    // events of the process or the node: those are the same for all threads.
    const bool own_event = metric != time_metric && plan_.has_overhead(metric);
    if (row.visits == 0 && (!own_event || total < 0)) return std::nullopt;
    if (slot.instant) return total / row.visits;
    // The overhead that was subtracted is an estimate, and may exceed the value.
    if (plan_.metrics[metric].overhead) total = std::max(total, 0.0);
    return metric == time_metric ? total / 1e9 : total;
  }

  TreeBuilder& builder_;
  NodeRegions& regions_;
  const Plan& plan_;
  std::size_t width_;
  Groups incomplete_ = 0;
  std::vector<std::size_t> row_of_;  // By region, from 1.
  std::vector<Row> rows_;
  std::vector<double> values_;  // `width_` for each row.
};

}  // namespace papiary::detail
