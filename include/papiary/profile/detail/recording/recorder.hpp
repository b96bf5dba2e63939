#pragma once

// From one thread's readings to its totals. Nothing here knows of other threads.

#include <bit>
#include <cstddef>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/detail/recording/meter.hpp"
#include "papiary/profile/detail/recording/visit_stack.hpp"

namespace papiary::detail {

using OpenVisits = std::vector<std::pair<const Node*, Tally>>;

struct Recorder {
  Recorder(const Plan& of, LogMemory& memory, ThreadLog& log, const Mark& functions)
      : meter{of, memory},
        tree{memory, of.slots.size()},
        stack{log, functions, tree.root(), of.slots.size()},
        plan{of},
        exit_(of.slots.size()),
        aside_(of.slots.size()) {}

  // Two ways to enter a region: a fast one, for a meter that `is_plain`, and a general one. Both
  // read last, so that nothing else is counted. Both give null for a region that lies too deep.

  [[gnu::always_inline]] Visit* enter_plainly(const Node* parent, std::string_view name,
                                              RegionKind kind) {
    Visit* const visit = stack.push(tree, parent, name, kind, meter.counting());
    if (visit == nullptr) return nullptr;
    const long long now = nanoseconds_of(CLOCK_MONOTONIC);
    visit->entry.values[time_metric] = now;
    visit->node->publish_entry(now);
    if (!meter.read_plainly(visit->entry.values.data())) [[unlikely]] {
      if (!plan.has_lost_descriptors()) visit->entry.spoil(failed_read);
    }
    return visit;
  }

  // The cost of finding a region depends on its name and on whether the region is new. So to
  // subtract that cost, one more reading on each side measures it.
  Visit* enter(const Node* parent, std::string_view name, RegionKind kind) {
    if (plan.subtracts) lose(meter.read_own(aside_.data()));
    Visit* const visit = stack.push(tree, parent, name, kind, meter.counting());
    if (visit == nullptr) return nullptr;
    read_entry(*visit);
    if (plan.subtracts) meter.skip(aside_.data(), visit->entry.values.data());
    return visit;
  }

  // Takes the visit's first reading, or replaces that reading.
  void read_entry(Visit& visit) noexcept {
    visit.entry.groups = meter.counting();
    Groups failed = meter.read(visit.entry.values.data(), ~plan.per_thread);
    failed |= meter.read_own(visit.entry.values.data());
    visit.node->publish_entry(meter.on_clock(visit.entry.values[time_metric]));
    lose(failed);
    if (failed != 0) visit.entry.spoil(failed_read);
  }

  // Two ways to leave. Both give false, and change nothing, if the visit is not the innermost. The
  // fast one also gives false if a read failed, or if other groups count than before.

  [[gnu::always_inline]] bool leave_plainly(Visit& visit) noexcept {
    if (!meter.read_plainly(exit_.data())) [[unlikely]]
      return false;
    exit_[time_metric] = nanoseconds_of(CLOCK_MONOTONIC);
    Totals& totals = visit.node->totals;
    if (&visit != &stack.top() || visit.entry.groups != totals.groups()) [[unlikely]] {
      return false;
    }
    totals.add_visit(time_metric, exit_[time_metric] - visit.entry.values[time_metric],
                     [entry = visit.entry.values.data(), exit = exit_.data()](
                         std::size_t i, long long total) { return total + exit[i] - entry[i]; });
    stack.pop(visit);
    return true;
  }

  bool leave(Visit& visit) noexcept {
    if (&visit != &stack.top()) return false;
    count(visit);
    stack.pop(visit);
    if (plan.subtracts) {
      lose(meter.read_own(aside_.data()));
      meter.skip(exit_.data(), aside_.data(), costs().around.data());
    }
    return true;
  }

  // Adds the visit, up to now, to its node. Totals are of visits in which the same groups were
  // counted, so that they can be compared; visits with fewer groups are left out.
  void count(Visit& visit) noexcept {
    const bool for_team =
        std::exchange(visit.kind, Visit::Kind::scoped) == Visit::Kind::team_member;
    if (read_exit() != 0) visit.entry.spoil(failed_read);
    Node& node = *visit.node;
    if (visit.entry.groups == 0) return node.leave_out(visit.entry.fault);
    if (visit.entry.groups != node.totals.groups()) {
      const bool fewer = std::popcount(visit.entry.groups) <= std::popcount(node.totals.groups());
      if (!node.totals.empty() && fewer) return node.leave_out(uncounted);
      if (!node.totals.empty()) node.faults |= uncounted;
      node.forget_visits(visit.entry.groups);
    }
    node.totals.add_visit(
        0, total_with(visit, time_metric, 0),
        [&](std::size_t i, long long total) { return total_with(visit, i, total); }, for_team);
  }

  // The values of the open visits, as if they ended now.
  OpenVisits so_far() {
    read_exit();
    OpenVisits visits;
    // Other threads' counters cannot be read from here, and this thread's counts alone are no
    // total.
    std::size_t team_depth = 0;
    for (const auto& visit : stack.open()) {
      if (!visit->team.members.empty()) team_depth = visit->depth();
    }
    for (const auto& visit : stack.open()) {
      const bool begun = visit->kind == Visit::Kind::begun;
      const bool end_is_lost = begun && (visit->node->faults & end_in_doubt) != 0;
      if (end_is_lost || (visit->entry.groups & meter.counting()) == 0) continue;
      if (begun) visit->node->faults |= counted_unended;
      Tally tally{1,
                  visit->kind == Visit::Kind::team_member ? 1.0 : 0.0,
                  visit->depth() <= team_depth ? clock_group : visit->entry.groups,
                  {}};
      for (std::size_t i = 0; i < plan.slots.size(); ++i) {
        tally.values.push_back(value_of(total_with(*visit, i, 0), plan.slots[i]));
      }
      tally.longest = tally.values[time_metric];
      visits.emplace_back(visit->node, std::move(tally));
    }
    return visits;
  }

  Meter meter;
  NodeTree tree;
  VisitStack stack;
  const Plan& plan;

 private:
  [[nodiscard]] const VisitCosts& costs() const noexcept {
    return plan.costs_with(meter.counting());
  }

  Groups read_exit() noexcept {
    Groups failed = meter.read_own(exit_.data());
    failed |= meter.read(exit_.data(), ~plan.per_thread);
    lose(failed);
    return failed;
  }

  // A group that has failed starts again from another zero, which the open visits do not know.
  void lose(Groups failed) const noexcept {
    if (failed == 0) return;
    for (const auto& visit : stack.open()) visit->entry.groups &= ~failed;
  }

  [[nodiscard]] long long total_with(const Visit& visit, std::size_t slot,
                                     long long total) const noexcept {
    const long long cost = plan.subtracts ? costs().inside[slot] : 0;
    return added(total, plan.slots[slot], visit.entry.values[slot] + cost, exit_[slot]);
  }

  std::vector<long long> exit_;
  std::vector<long long> aside_;
};

}  // namespace papiary::detail
