#pragma once

// From the threads' logs to a report.

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "papiary/profile/detail/recording/profiler_state.hpp"
#include "papiary/profile/detail/summary/report_builder.hpp"
#include "papiary/profile/detail/summary/snapshot.hpp"

namespace papiary::detail {

// Adds one thread to a report.
class ThreadSummary {
 public:
  ThreadSummary(ReportBuilder& builder, const ThreadLog& log, int number)
      : builder_{builder}, log_{log}, number_{number}, width_{log.profiler.metrics.size()} {}

  void add() {
    copy_nodes();
    subtract_costs();
    add_totals();
    add_problems();
  }

 private:
  struct Entry {
    const Node* node;
    std::size_t region = ReportBuilder::root;
    bool open = false;
    bool open_inside = false;
    double visits_inside = 0;
  };

  std::span<double> values_of(std::size_t position) {
    return std::span{values_}.subspan(position * width_, width_);
  }

  // The region of any thread's node. Those of this thread that came before it are known.
  std::size_t region_of(const Node& node) {
    if (node.depth == 0) return ReportBuilder::root;
    if (node.log == &log_) return entries_[node.position].region;
    if (const auto known = foreign_.find(&node); known != foreign_.end()) return known->second;
    const std::size_t region = builder_.region(region_of(*node.parent), node.name);
    return foreign_[&node] = region;
  }

  void copy_nodes() {
    for (const Node* node = log_.root; node != nullptr; node = node->next)
      entries_.push_back({node});
    values_.resize(entries_.size() * width_);
    if (builder_.size() == 1) builder_.reserve(entries_.size());
    for (std::size_t i = 1; i < entries_.size(); ++i) {
      const Node& node = *entries_[i].node;
      entries_[i].region = builder_.region(region_of(*node.parent), node.name);
      entries_[i].open = node.visit != Visit::none;
      take_snapshot(node, values_of(i));
    }
  }

  // Backwards, so that each node comes after all that it contains.
  void subtract_costs() {
    for (std::size_t i = entries_.size() - 1; i > 0; --i) {
      const Entry& entry = entries_[i];
      const std::span<double> values = values_of(i);
      for (std::size_t metric = time_metric; metric < width_; ++metric) {
        const Cost& cost = log_.profiler.costs[metric];
        const Metric& column = log_.profiler.metrics[metric];
        values[metric] -= values[calls_metric] * cost.inside + entry.visits_inside * cost.around;
        // Both are estimates, whose difference can fall below zero.
        if (column.overhead_subtracted || column.multiplexed) {
          values[metric] = std::max(values[metric], 0.0);
        }
      }
      Entry& below = entries_[entry.node->below->position];
      below.visits_inside += entry.visits_inside + values[calls_metric];
      below.open_inside = below.open_inside || entry.open;
    }
  }

  std::size_t common_length(std::size_t a, std::size_t b) const noexcept {
    while (a != b) {
      std::size_t& deeper = builder_.length(a) > builder_.length(b) ? a : b;
      deeper = builder_.parent(deeper);
    }
    return builder_.length(a);
  }

  // How much of a node's path has its counts already, from the regions that this thread had open.
  // For the rest of the path, which another thread entered, they have to be added.
  std::size_t covered_length(const Entry& entry) const noexcept {
    std::size_t covered = 0;
    for (const Node* node = entry.node; node->depth > 0; node = node->below) {
      if (node != entry.node && node->below == node->parent) continue;
      const std::size_t around = entries_[node->below->position].region;
      covered = std::max(covered, common_length(around, entry.region));
    }
    return covered;
  }

  void add_totals() {
    // A row for each region that this thread has a share in; row 0 stands for none.
    std::vector<std::size_t> row_of(builder_.size());
    std::vector<std::size_t> regions{ReportBuilder::root};
    std::vector<double> totals(width_);
    totals.reserve(values_.size());
    const auto total = [&](std::size_t region, std::size_t metric) -> double& {
      if (row_of[region] == 0) {
        row_of[region] = regions.size();
        regions.push_back(region);
        totals.resize(totals.size() + width_);
      }
      return totals[row_of[region] * width_ + metric];
    };

    for (std::size_t i = 1; i < entries_.size(); ++i) {
      const std::span<const double> values = values_of(i);
      if (values[calls_metric] == 0) continue;
      const std::size_t covered = covered_length(entries_[i]);
      for (std::size_t metric = 0; metric < width_; ++metric) {
        std::size_t region = entries_[i].region;
        if (metric == calls_metric || log_.profiler.metrics[metric].instant) {
          total(region, metric) += values[metric];
          continue;
        }
        for (; builder_.length(region) > covered; region = builder_.parent(region)) {
          total(region, metric) += values[metric];
        }
      }
    }
    for (std::size_t row = 1; row < regions.size(); ++row) {
      add_region(regions[row], std::span{totals}.subspan(row * width_, width_));
    }
  }

  void add_region(std::size_t region, std::span<const double> totals) {
    const auto put = [&](std::size_t metric, double value) {
      builder_.add(region, metric, single(value, number_));
    };
    const double calls = totals[calls_metric];
    if (calls > 0) put(calls_metric, calls);
    put(time_metric, totals[time_metric]);
    for (const Slot& slot : log_.slots) {
      if (!slot.instant) put(slot.metric, totals[slot.metric]);
      if (slot.instant && calls > 0) put(slot.metric, totals[slot.metric] / calls);
    }
  }

  void add_problems() {
    std::vector<std::string> messages = log_.problems;
    if (log_.out_of_memory) messages.emplace_back("there was no memory to record some regions");
    for (const Entry& entry : entries_) {
      const unsigned faults = entry.node->faults;
      const auto say = [&](bool happened, std::string_view what) {
        if (!happened) return;
        messages.push_back(concat({"the region \"", builder_.path(entry.region), "\" ", what}));
      };
      if (entry.open) builder_.mark_open(entry.region);
      say(entry.open && !entry.open_inside, "was still open; that visit is left out");
      say((faults & out_of_order) != 0, "ended before one inside it; such visits are left out");
      say((faults & other_thread) != 0, "ended on another thread; such visits are left out");
      say((faults & failed_read) != 0,
          "could not read its counters, as after PAPI's shutdown; such visits are left out");
      if ((faults & too_deep) != 0) {
        messages.push_back(concat({"regions nested more than ", decimal(max_region_depth),
                                   " deep count only toward those around them"}));
      }
    }
    // One region can stand behind several nodes, and a problem counts threads.
    std::unordered_map<std::string_view, bool> seen;
    for (const std::string& message : messages) {
      if (!std::exchange(seen[message], true)) builder_.add(Problem{message, number_, 1});
    }
  }

  ReportBuilder& builder_;
  const ThreadLog& log_;
  int number_;
  std::size_t width_;
  std::vector<Entry> entries_;  // By the nodes' positions.
  std::vector<double> values_;  // A row for each entry.
  std::unordered_map<const Node*, std::size_t> foreign_;
};

inline Report summarise(const ProfilerState& profiler) {
  // Only the list needs the lock: a log's events and problems are fixed before it is released.
  const std::vector<std::shared_ptr<ThreadLog>> logs = [&] {
    const Lock lock;
    return profiler.logs;
  }();
  ReportBuilder builder{StatisticsOver::threads};
  builder.set_metrics(profiler.metrics);
  builder.add_participants(static_cast<int>(logs.size()));
  for (const std::string& note : profiler.notes) builder.add_note(note);
  for (std::size_t i = 0; i < logs.size(); ++i) {
    ThreadSummary{builder, *logs[i], static_cast<int>(i)}.add();
  }
  if (profiler.out_of_memory) builder.add(Problem{"there was no memory to record a thread", 0, 1});
  return std::move(builder).finish();
}

}  // namespace papiary::detail
