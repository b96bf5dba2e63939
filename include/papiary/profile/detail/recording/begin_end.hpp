#pragma once

// `begin_region` and `end_region`, whose calls need not match.
//
// A begin inside a region of the same name is recursion, or else follows a missing end. Only a
// later end can tell, so the visit nests either way, and the report moves what was not meant to
// nest.

#include <cstddef>
#include <new>
#include <string_view>

#include "papiary/profile/detail/recording/thread_log.hpp"

namespace papiary::detail {

// Skipped begins are forgotten once the visit in which they came has ended.
inline std::size_t& skipped_begins(ThreadLog& log) noexcept {
  SkippedBegins& skipped = log.skipped_begins();
  if (skipped.depth != log.top().depth()) skipped = {0, log.top().depth()};
  return skipped.count;
}

// The innermost begun visit of that name, from `from` down; null if there is none.
inline Visit* begun_visit(Visit* from, std::string_view name) noexcept {
  while (from != nullptr && (from->kind != Visit::Kind::begun || from->node->name != name))
    from = from->below();
  return from;
}

// If the name is open already, marks the begun visits from that one up to the new one.
inline void doubt_ends_around(Visit& newest) noexcept {
  const Visit* const first = begun_visit(newest.below(), newest.node->name);
  const Visit* outside = &newest;
  while (first != nullptr && outside != first && outside->kind == Visit::Kind::begun)
    outside = outside->below();
  if (outside != first) return;
  for (Visit* visit = &newest; visit != first->below(); visit = visit->below())
    visit->node->faults |= begun_again;
}

inline void begin_by_name(ThreadLog& log, std::string_view name) noexcept {
  // At this depth a run of misnamed ends is a loop and no recursion. Stop short of the limit.
  if (Visit& top = log.top(); top.depth() >= max_region_depth / 2 &&
                              top.kind == Visit::Kind::begun &&
                              (top.node->faults & maybe_misnamed) != 0 && top.node->name == name) {
    log.drop_begun(top);
  }
  Visit* const visit = log.enter(nullptr, name);
  if (visit == nullptr) return static_cast<void>(++skipped_begins(log));
  visit->kind = Visit::Kind::begun;
  if (visit->node->unconfirmed && visit->below()->kind == Visit::Kind::begun)
    doubt_ends_around(*visit);
}

inline void note_stray_end(ThreadLog& log, std::string_view name) noexcept try {
  log.with_recorder([&](Recorder& own) { own.tree.note_stray_end(name, own.meter.counting()); });
} catch (const std::bad_alloc&) {
  log.record.out_of_memory = true;
}

inline void end_by_name(ThreadLog& log, std::string_view name) noexcept {
  if (std::size_t& skipped = skipped_begins(log); skipped > 0) return static_cast<void>(--skipped);
  if (Visit* const visit = begun_visit(&log.top(), name)) {
    Node& node = *visit->node;
    visit->kind = Visit::Kind::scoped;
    ThreadLog::leave(*visit);
    return node.confirm_children();
  }
  if (log.top().kind == Visit::Kind::begun) log.top().node->faults |= maybe_misnamed;
  note_stray_end(log, name);
}

}  // namespace papiary::detail
