#pragma once

// Adds one thread of a profiler to a report. The thread may have had several logs.

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "papiary/profile/detail/recording/thread_log.hpp"
#include "papiary/profile/detail/report/report_builder.hpp"
#include "papiary/profile/detail/summary/measuring_cost.hpp"

namespace papiary::detail {

using OpenVisits = std::vector<std::pair<const Node*, Tally>>;

// Which of a log's open visits count as if they had ended. The others are left out.
struct SoFar {
  OpenVisits read{};  // Those that the log's own thread has read, with their events.
  // Or else, by the clock alone, those that were entered in this span of the clock.
  long long from = 0;
  long long until = 0;
};

class ThreadSummary {
 public:
  ThreadSummary(ReportBuilder& builder, const Plan& plan, int number)
      : builder_{builder}, plan_{plan}, number_{number}, width_{plan.slots.size()} {}

  // Returns the nanoseconds that the thread has spent in regions, or nothing if the thread is still
  // in one.
  std::optional<double> add(const ThreadLog& log, const SoFar& so_far) {
    constexpr long long patience = 1'000'000'000;
    const bool writer_runs = !log.is_mine() && log.process() == getpid();
    const long long deadline = writer_runs ? nanoseconds_of(CLOCK_MONOTONIC) + patience : 0;
    incomplete_ |= log.incomplete();
    nodes_.clear();
    for (const Node* node = &log.root(); node != nullptr; node = node->next)
      nodes_.push_back({node});
    builder_.reserve(nodes_.size());
    rows_.reserve(nodes_.size());
    values_.reserve(nodes_.size() * width_);
    for (const auto& visit : so_far.read) ++nodes_[visit.first->position].counted_open;

    double in_regions = 0;
    Tally tally;
    for (Entry& entry : std::span{nodes_}.subspan(1)) {
      const Node& node = *entry.node;
      // The totals come first, so that a visit which ends meanwhile does not count twice.
      entry.torn = !node.totals.copy_to(tally, plan_, deadline);
      const bool open =
          node.open_visits(static_cast<std::uint64_t>(tally.visits)) > entry.counted_open &&
          !entry.torn;
      entry.end_is_lost = open && (node.faults & end_in_doubt) != 0;
      entry.open = open && !entry.end_is_lost;
      if (entry.open || entry.counted_open > 0)
        region_of(node);  // Keeps the order of first visits.
      if (tally.visits > 0 || (node.faults & failed_read) != 0) add_visits(node, tally);
      if (tally.visits > 0) add_costs(node, tally);
      const Node& enclosing = meant_enclosing(node);
      if (entry.open) nodes_[enclosing.position].open_inside = true;
      if (enclosing.depth == 0) in_regions += tally.values[time_metric];
      if (entry.open && so_far.until != 0) count_by_clock(entry, so_far);
    }
    for (const auto& [node, visit] : so_far.read) {
      add_visits(*node, visit);
      if (visit.groups == clock_group) without_events_.push_back(region_of(*node));
    }
    for (const Entry& entry : nodes_) note_faults(entry);
    if (log.out_of_memory) note("there was no memory to record some regions");
    return nodes_.front().open_inside ? std::nullopt : std::optional{in_regions};
  }

  // The regions whose open visit was counted without its events.
  [[nodiscard]] const std::vector<std::size_t>& without_events() const noexcept {
    return without_events_;
  }

  [[nodiscard]] const MeasuringCosts& costs() const noexcept { return costs_; }

  // The innermost of the visits that were counted by the clock.
  struct Innermost {
    std::size_t depth = 0;  // 0 if there is none.
    std::size_t region = ReportBuilder::root;
    // Empty for a poll, since the one call says nothing of how long the loop has waited.
    std::optional<double> nanoseconds;
  };
  [[nodiscard]] const Innermost& innermost() const noexcept { return innermost_; }

  // A problem counts threads, so each is said once.
  void note(std::string message) {
    if (said_.insert(message).second) builder_.add(Problem{std::move(message), number_, 1});
  }

  // Adds to `turns` the CPU time for which each region's multiplexed events have taken turns.
  void finish(std::vector<double>& turns) {
    turns.resize(builder_.size());
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const Row& row = rows_[i];
      const std::span<const double> values = std::span{values_}.subspan(i * width_, width_);
      turns[row.region] += values[turns_slot];
      if (row.calls > 0) builder_.add(row.region, calls_metric, single(row.calls, number_));
      if (row.bytes)
        builder_.add_extra(row.region, extra_named("bytes_sent"), single(*row.bytes, number_));
      if (row.team_cpu > 0) add_team_cpu(row);
      if (row.open_time > 0)
        builder_.add_extra(row.region, extra_named("open_time"),
                           single(row.open_time / 1e9, number_));
      if (row.partial)
        builder_.add_extra(row.region, extra_named("uncounted_threads"), single(1, number_));
      for (std::size_t metric = time_metric; metric < width_; ++metric) {
        if (const std::optional<double> value = value_for(row, metric, values[metric])) {
          builder_.add(row.region, metric, single(*value, number_));
          if (metric != time_metric) continue;
          // Other regions' tasks that ran inside leave the total, but not the longest visit.
          builder_.add_extra(row.region, extra_named("longest_visit"),
                             single(std::min(row.longest / 1e9, *value), number_));
        }
      }
    }
  }

 private:
  struct Entry {
    const Node* node;
    std::size_t region = ReportBuilder::root;
    long long counted_open = 0;
    bool open = false;
    bool open_inside = false;
    bool end_is_lost = false;  // A visit is open, and its end seems to be missing.
    bool torn = false;         // The thread was stopped while it added a visit to the totals.
  };

  // What the thread has done in one region, even if it only entered regions inside that one.
  struct Row {
    std::size_t region;
    double visits = 0;
    double calls = 0;
    double longest = 0;
    std::optional<double> bytes{};
    double team_cpu = 0;
    double open_time = 0;  // Of visits that were counted by the clock, and are not in `visits`.
    Groups in_all_visits = ~Groups{};  // What was counted in every visit to the region itself.
    Groups gained = 0;                 // What was counted in some visit under the region.
    bool partial = false;              // Whether some visit under the region was not counted.
  };

  // A node gets a region only if something is to be said of the node, or of a node inside.
  std::size_t region_of(const Node& node) {
    if (node.depth == 0) return ReportBuilder::root;
    const bool own = node.position < nodes_.size() && nodes_[node.position].node == &node;
    std::size_t& known = own ? nodes_[node.position].region : foreign_[&node];
    if (known == ReportBuilder::root) known = builder_.region(parent_of(node), node.name);
    return known;
  }

  // Regions that were entered after a missing end are listed beside the region that lacks its end.
  // That also folds the repeats of such a region, in a loop, into one row.
  static const Node& beyond_lost_ends(const Node& node, const Node* Node::* link,
                                      bool unconfirmed) noexcept {
    const Node* around = node.*link;
    while (unconfirmed && (around->faults & (never_ended | end_in_doubt)) != 0)
      around = around->*link;
    return *around;
  }

  static const Node& meant_enclosing(const Node& node) noexcept {
    return beyond_lost_ends(node, &Node::enclosing, node.unconfirmed);
  }

  std::size_t parent_of(const Node& node) {
    const Node* const leader = node.team_leader;
    const Node& parent =
        beyond_lost_ends(node, &Node::parent, (leader != nullptr ? *leader : node).unconfirmed);
    // Other threads' regions belong to the whole run too, so that a team's visits get one row.
    if (plan_.counts_all_threads && parent.depth == 0 && node.name != whole_run_name)
      return builder_.region(ReportBuilder::root, whole_run_name);
    return parent.depth == 1 && parent.name == outside_name ? ReportBuilder::root
                                                            : region_of(parent);
  }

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
    std::size_t to = parent_of(node);
    std::size_t from = region_of(meant_enclosing(node));
    while (to != from) {
      const bool gains = builder_.length(to) >= builder_.length(from);
      std::size_t& region = gains ? to : from;
      Row& row = add_to(region, tally, gains ? 1 : -1, false);
      if (gains) on_gain(row);
      region = builder_.parent(region);
    }
  }

  void add_visits(const Node& node, const Tally& tally) {
    const bool some_uncounted = (node.faults & (uncounted | failed_read)) != 0 ||
                                (plan_.per_thread & (~tally.groups | incomplete_)) != 0;
    Row& own = add_to(region_of(node), tally, 1, true);
    builder_.add_series(own.region, by_visit, tally.by_visit);
    own.visits += tally.visits;
    own.longest = std::max(own.longest, tally.longest);
    if (tally.bytes) own.bytes = own.bytes.value_or(0) + *tally.bytes;
    own.calls += tally.visits - tally.team_visits;
    own.in_all_visits &= tally.groups;
    move_to_path(node, tally, [&](Row& row) {
      if (tally.visits > 0) row.gained |= tally.groups;
      row.partial = row.partial || some_uncounted;
    });
  }

  // Another thread's counters cannot be read, so the node's open visit gets a call and time alone.
  void count_by_clock(Entry& entry, const SoFar& span) {
    const Node& node = *entry.node;
    const long long entered = node.entered_at;
    if (entered != 0 && entered < span.from) return;  // It was open across a reset.
    entry.open = false;
    if (entered == 0 || entered >= span.until) return;  // It began after the report's moment.
    const auto nanoseconds = static_cast<double>(span.until - entered);
    Tally visit{0, 0, clock_group, std::vector<double>(width_)};
    visit.values[time_metric] = nanoseconds;
    Row& own = add_to(region_of(node), visit, 1, true);
    own.open_time += nanoseconds;
    own.longest = std::max(own.longest, nanoseconds);
    if (node.team_leader == nullptr) ++own.calls;
    move_to_path(node, visit, [](Row& /*row*/) {});
    if (node.depth <= innermost_.depth) return;
    innermost_ = {node.depth, region_of(node),
                  node.polls ? std::nullopt : std::optional{nanoseconds}};
  }

  // After `add_visits`, which makes the node's row.
  void add_costs(const Node& node, const Tally& tally) {
    const std::size_t region = region_of(node);
    rows_[row_of_[region] - 1].team_cpu += static_cast<double>(node.team_cpu);
    costs_.add(region, measuring_cost(plan_, node, tally));
    if (!node.polls) return;
    builder_.add_note(
        concat({"A gap of under ", decimal(longest_polling_gap / 1000),
                " us after a test or probe that found nothing counts as that call's time"}));
  }

  void add_team_cpu(const Row& row) {
    builder_.add_extra(row.region, extra_named("team_cpu_time"),
                       single(row.team_cpu / 1e9, number_));
    builder_.add_note(concat(
        {"The imbalance of a team region's threads is that of their CPU times",
         idle_threads_spin() ? ". Idle threads spin, which can hide it: it needs "
                               "OMP_WAIT_POLICY=passive, with no GOMP_SPINCOUNT or KMP_BLOCKTIME"
                             : ""}));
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
    if (plan_.has_overhead(metric)) total = std::max(total, 0.0);
    return metric == time_metric ? total / 1e9 : total;
  }

  void note_faults(const Entry& entry) {
    const unsigned faults = entry.node->faults;
    const auto say = [&](bool happened, std::string_view what) {
      if (happened)
        note(concat({"the region \"", builder_.path(region_of(*entry.node)), "\" ", what}));
    };
    if (entry.open) builder_.mark_open(region_of(*entry.node));
    say(entry.open && !entry.open_inside, "was still open; that visit is left out");
    say(entry.torn,
        "was just ending when the thread was stopped; its values may have a part of that visit, "
        "which is not among its calls");
    say((faults & out_of_order) != 0, "ended before one inside it; such visits are left out");
    say((faults & never_ended) != 0 || entry.end_is_lost,
        "was begun, and not ended; such visits are left out");
    say((faults & counted_unended) != 0 && entry.counted_open > 0,
        "was begun and not ended; it counts up to the report");
    say((faults & team_changed) != 0,
        "lacks the work of any threads that started or joined its team during a visit. Keep the "
        "team's size and binding inside a team_region, and use parent.region in nested teams");
    if ((faults & (outsiders_ran | team_changed)) == outsiders_ran) {
      builder_.add_note(
          concat({"Threads outside the team ran during \"", builder_.path(region_of(*entry.node)),
                  "\". It counts their work only if they used parent.region"}));
    }
    say((faults & other_thread) != 0, "ended on another thread; such visits are left out");
    say((faults & failed_read) != 0, "could not read its counters; such visits are left out");
    say((faults & uncounted) != 0,
        "was visited while its thread could not count; such visits are left out");
    say((faults & across_reset) != 0,
        "was open when another thread reset the profiler; that visit is left out");
    if ((faults & too_deep) != 0) {
      note(concat({"regions nested more than ", decimal(max_region_depth),
                   " deep count only toward those around them"}));
    }
  }

  ReportBuilder& builder_;
  const Plan& plan_;
  int number_;
  std::size_t width_;
  Groups incomplete_ = 0;
  MeasuringCosts costs_;
  Innermost innermost_;
  std::vector<Entry> nodes_;  // Of the log in hand, by position.
  std::unordered_map<const Node*, std::size_t> foreign_;
  std::vector<std::size_t> row_of_;  // By region, from 1.
  std::vector<Row> rows_;
  std::vector<std::size_t> without_events_;
  std::vector<double> values_;  // `width_` for each row.
  std::unordered_set<std::string> said_;
};

}  // namespace papiary::detail
