#pragma once

// Walks the logs of one thread of a profiler, and says which of their visits are left out.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include "papiary/profile/detail/report/report_builder.hpp"
#include "papiary/profile/detail/summary/measuring_cost.hpp"
#include "papiary/profile/detail/summary/snapshot.hpp"
#include "papiary/profile/detail/summary/thread_totals.hpp"

namespace papiary::detail {

class ThreadSummary {
 public:
  ThreadSummary(ReportBuilder& builder, const Plan& plan, RootLayout layout, int number)
      : builder_{builder}, plan_{plan}, number_{number}, regions_{builder.regions, layout} {}

  // Returns the nanoseconds that the thread has spent in regions, or nothing if the thread is still
  // in one.
  std::optional<double> add(const Snapshot::Log& log) {
    constexpr long long patience = 1'000'000'000;
    const SoFar& so_far = log.so_far;
    const long long deadline = log.may_change ? nanoseconds_of(CLOCK_MONOTONIC) + patience : 0;
    totals_.leave_out(log.incomplete);
    nodes_.clear();
    for (const Node* node = log.root; node != nullptr; node = node->next) nodes_.push_back({node});
    builder_.regions.reserve(nodes_.size());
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
        regions_.region_of(node);  // Keeps the order of first visits.
      if (tally.visits > 0 || (node.faults & failed_read) != 0) totals_.add_visits(node, tally);
      if (tally.visits > 0) add_costs(node, tally);
      const Node& enclosing = meant_enclosing(node);
      if (entry.open) nodes_[enclosing.position].open_inside = true;
      if (enclosing.depth == 0) in_regions += tally.values[time_metric];
      if (entry.open && so_far.until != 0) count_by_clock(entry, so_far);
    }
    for (const auto& [node, visit] : so_far.read) {
      totals_.add_visits(*node, visit);
      if (visit.groups == clock_group) without_events_.push_back(regions_.region_of(*node));
    }
    for (const Entry& entry : nodes_) note_faults(entry);
    if (log.out_of_memory) note(ProblemKind::regions, "there was no memory to record some regions");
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
    std::size_t region = TreeBuilder::top;
    // Empty for a poll, since the one call says nothing of how long the loop has waited.
    std::optional<double> nanoseconds;
  };
  [[nodiscard]] const Innermost& innermost() const noexcept { return innermost_; }

  // A problem counts threads, so each is said once.
  void note(ProblemKind kind, std::string message) {
    if (said_.insert(message).second) builder_.add(Problem{std::move(message), number_, 1, kind});
  }

  // Adds to `turns` the CPU time for which each region's multiplexed events have taken turns.
  void finish(std::vector<double>& turns) const { totals_.finish(number_, turns); }

 private:
  struct Entry {
    const Node* node;
    long long counted_open = 0;
    bool open = false;
    bool open_inside = false;
    bool end_is_lost = false;  // A visit is open, and its end seems to be missing.
    bool torn = false;         // The thread was stopped while it added a visit to the totals.
  };

  void count_by_clock(Entry& entry, const SoFar& span) {
    const Node& node = *entry.node;
    const long long entered = node.entered_at;
    if (entered != 0 && entered < span.from) return;  // It was open across a reset.
    entry.open = false;
    if (entered == 0 || entered >= span.until) return;  // It began after the report's moment.
    const auto nanoseconds = static_cast<double>(span.until - entered);
    totals_.add_open_visit(node, nanoseconds);
    if (node.depth <= innermost_.depth) return;
    innermost_ = {node.depth, regions_.region_of(node),
                  node.role == MpiRole::polls ? std::nullopt : std::optional{nanoseconds}};
  }

  void add_costs(const Node& node, const Tally& tally) {
    totals_.add_team_cpu(node);
    costs_.add(regions_.region_of(node), measuring_cost(plan_, node, tally));
    if ((node.faults & team_spun) != 0) builder_.regions.add(Caveat::spinning_teams);
  }

  void note_faults(const Entry& entry) {
    const unsigned faults = entry.node->faults;
    const auto path = [&] { return builder_.regions.path(regions_.region_of(*entry.node)); };
    const auto say = [&](bool happened, std::string_view what) {
      if (happened) note(ProblemKind::regions, concat({"the region \"", path(), "\" ", what}));
    };
    if (entry.open) builder_.regions.result(regions_.region_of(*entry.node)).open = true;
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
      builder_.add_warning(concat({"Threads outside the team ran during \"", path(), "\". ",
                                   plan_.counts_all_threads
                                       ? "Its threads' times lack their work"
                                       : "It counts their work only if they used parent.region"}));
    }
    say((faults & other_thread) != 0, "ended on another thread; such visits are left out");
    say((faults & failed_read) != 0, "could not read its counters; such visits are left out");
    say((faults & uncounted) != 0,
        "was visited while its thread could not count; such visits are left out");
    say((faults & across_reset) != 0,
        "was open when another thread reset the profiler; that visit is left out");
    if ((faults & stray_end) != 0) {
      note(ProblemKind::regions, concat({"end_region(\"", entry.node->name,
                                         "\") came with no such region begun, and was ignored"}));
    }
    if ((faults & too_deep) != 0) {
      note(ProblemKind::regions, concat({"regions nested more than ", decimal(max_region_depth),
                                         " deep count only toward those around them"}));
    }
  }

  ReportBuilder& builder_;
  const Plan& plan_;
  int number_;
  NodeRegions regions_;
  ThreadTotals totals_{builder_.regions, regions_, plan_};
  MeasuringCosts costs_;
  Innermost innermost_;
  std::vector<Entry> nodes_;  // Of the log in hand, by position.
  std::vector<std::size_t> without_events_;
  std::unordered_set<std::string> said_;
};

}  // namespace papiary::detail
