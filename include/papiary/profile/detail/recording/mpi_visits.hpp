#pragma once

// Visits of MPI's calls. A read of the counters takes longer than a short message, so such a visit
// may read the clock alone. Its events then stay in the region around it.

#include <algorithm>
#include <new>
#include <string_view>
#include <utility>

#include "papiary/detail/mpi_marker.hpp"
#include "papiary/profile/detail/recording/marking.hpp"

namespace papiary::detail {

// A loop of polls is one wait, although over a third of its time lies between the calls. So the gap
// after a poll that found nothing goes to that poll, if it is short and no region began or ended in
// it. Either would have left a later entry time in the poll's place on the stack, or below it.
// Returns whether the wait has lasted until `now`.
inline bool close_polling_gap(const VisitStack& stack, Visit& poll, long long now) noexcept {
  const long long since = std::exchange(poll.idle_since, 0);
  const long long last_entry =
      std::max(poll.entry.values[time_metric], stack.top().entry.values[time_metric]);
  const double longest_gap = poll.log.profiler().plan.longest_polling_gap();
  if (last_entry > since || static_cast<double>(now - since) >= longest_gap) return false;
  poll.node->totals.extend(now - since);
  return true;
}

inline void add_bytes(Totals& totals, MpiOutcome outcome) noexcept {
  if (outcome.bytes != no_bytes) totals.add_bytes(outcome.bytes);
}

inline void leave_counted_call(Mark& mark, MpiOutcome outcome) noexcept {
  auto& visit = static_cast<Visit&>(mark);
  if (outcome.bytes == no_bytes || !visit.log.is_mine()) return ThreadLog::leave(visit);
  if (Node* const node = counted_in(visit, ThreadLog::leave)) add_bytes(node->totals, outcome);
}

inline void leave_timed_call(Mark& mark, MpiOutcome outcome) noexcept {
  auto& visit = static_cast<Visit&>(mark);
  bool left = false;
  if (visit.log.is_mine()) {
    visit.log.with_clock_alone([&](Recorder& own) {
      Totals& totals = visit.node->totals;
      if (&visit != &own.stack.top() || visit.entry.groups != totals.groups()) return;
      const long long now = own.meter.time();
      const long long took = std::max(0LL, now - visit.entry.values[time_metric]);
      totals.add_visit(time_metric, took, [&](std::size_t slot, long long total) {
        return slot == time_metric ? total + took : total;
      });
      add_bytes(totals, outcome);
      if (outcome.found_nothing || visit.continues_wait) visit.idle_since = now;
      own.stack.pop(visit);
      left = true;
    });
  }
  if (!left) ThreadLog::leave(visit);  // The general way knows what to do with a spoilt visit.
}

inline Visit* enter_timed_call(Recorder& own, std::string_view name, MpiRole role) {
  const long long now = own.meter.time();
  Visit* const poll = own.stack.last_idle_poll();
  const bool waiting = poll != nullptr && close_polling_gap(own.stack, *poll, now);
  Visit* const visit = own.stack.push(own.tree, nullptr, name, RegionKind::mpi_call, clock_group);
  if (visit == nullptr) return nullptr;
  visit->entry.values[time_metric] = now;
  // A loop over several requests also tests those that are done, and still waits for the rest.
  visit->continues_wait = waiting && role == MpiRole::polls;
  Node& node = *visit->node;
  node.publish_entry(own.meter.on_clock(now));
  node.role.store(role, std::memory_order_relaxed);
  // A reset has every node expect all groups.
  if (node.totals.groups() != clock_group && node.totals.empty()) node.forget_visits(clock_group);
  return visit;
}

inline MpiVisit enter_mpi_call(const Marker& marker, std::string_view name, MpiRole role) noexcept {
  ThreadLog* const log = log_in(source_of(marker));
  if (log == nullptr) return {};
  if (role != MpiRole::polls && !log->profiler().plan.only_times_mpi_calls) {
    if (Visit* const poll = log->last_idle_poll()) {
      log->with_recorder(
          [&](Recorder& own) { close_polling_gap(own.stack, *poll, own.meter.time()); });
    }
    Visit* const visit = log->enter(nullptr, name, RegionKind::mpi_call);
    if (visit != nullptr) visit->node->role.store(role, std::memory_order_relaxed);
    return {visit, leave_counted_call};
  }
  Visit* visit = nullptr;
  try {
    log->with_clock_alone([&](Recorder& own) { visit = enter_timed_call(own, name, role); });
  } catch (const std::bad_alloc&) {
    log->record.out_of_memory = true;
  }
  return {visit, leave_timed_call};
}

}  // namespace papiary::detail
