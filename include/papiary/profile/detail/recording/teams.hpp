#pragma once

// A team region: an ordinary visit on the team's first thread, and a member's visit on each other.

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <utility>
#include <vector>

#include "papiary/profile/detail/recording/memberships.hpp"

namespace papiary::detail {

// OpenMP would wait for the parent's threads in a forked child.
inline bool has_team(const Visit& first) noexcept {
  return first.log.profiler().made_in == getpid();
}

// Calls `step(member)` on each other thread of the team, with null on a thread that is no member.
// Threads may have ended since the visit began, and new ones may have taken their numbers.
template <class Step>
void on_members(TeamVisits& team, Step step) noexcept {
  auto find_own = [&] {
    const auto own = std::ranges::find(team.members, thread_id(), &TeamVisits::Member::thread);
    step(own != team.members.end() ? &*own : nullptr);
  };
  team.openmp.run(
      team.openmp.size,
      [](void* call, std::size_t) { (*static_cast<decltype(find_own)*>(call))(); }, &find_own);
}

inline void leave_with_team(Mark& mark) noexcept {
  auto& first = static_cast<Visit&>(mark);
  // The visit may be all that keeps the profiler's state alive.
  const std::shared_ptr<ProfilerState> profiler = first.log.profiler().shared_from_this();
  Node& node = *first.node;

  const bool reachable = has_team(first);
  TeamVisits team = std::exchange(first.team, {});
  first.leave = ThreadLog::leave;
  ThreadLog::leave(first);

  const auto leave_own = [&](TeamVisits::Member* own) {
    // Ignore threads that this parallel section has just created.
    constexpr long long more_than_a_start = 1'000'000;
    if (own == nullptr && nanoseconds_of(CLOCK_THREAD_CPUTIME_ID) > more_than_a_start)
      node.faults |= team_changed;
    if (own != nullptr && own->visit != nullptr)
      ThreadLog::leave_for_team(*std::exchange(own->visit, nullptr));
  };
  if (reachable) on_members(team, leave_own);
  for (const TeamVisits::Member& member : team.members) {
    if (member.visit != nullptr) ThreadLog::leave_for_team(*member.visit);
  }
}

// Takes the first readings of this thread's open visits anew, and those of their teams.
inline void restart_open_visits(ThreadLog& log) noexcept {
  const auto restart_own = [](TeamVisits::Member* own) {
    if (own == nullptr || own->visit == nullptr) return;
    own->visit->log.with_recorder([&](Recorder& recorder) { recorder.read_entry(*own->visit); });
  };
  log.with_recorder([&](Recorder& recorder) {
    for (const auto& visit : recorder.stack.open()) {
      if (!visit->team.members.empty() && has_team(*visit)) on_members(visit->team, restart_own);
      recorder.read_entry(*visit);
    }
  });
}

inline void share_with(Mark& mark, Team team) noexcept {
  if (team.size <= 1) return;
  auto& visit = static_cast<Visit&>(mark);
  if (!has_team(visit)) {
    visit.node->faults |= team_changed;
    return;
  }
  try {
    visit.team.members.resize(team.size);
  } catch (const std::bad_alloc&) {
    visit.log.profiler().out_of_memory = true;
    return;
  }
  visit.team.openmp = team;
  visit.leave = leave_with_team;
  const auto enter_own = [](void* subject, std::size_t number) {
    auto& first = *static_cast<Visit*>(subject);
    Visit* const own = enter_under(first.log.profiler().open, first.node->parent, first.node->name);
    first.team.members[number] = {thread_id(), own};
    if (own == nullptr) return;
    own->kind = Visit::Kind::team_member;
    own->node->team_leader = first.node;
  };
  team.run(team.size, enter_own, &visit);
  // Waking the team is no part of the visit.
  visit.log.with_recorder([&](Recorder& recorder) { recorder.read_entry(visit); });
}

}  // namespace papiary::detail
