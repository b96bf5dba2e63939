#pragma once

// The functions behind the tables of detail/marker.hpp.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <new>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/detail/recording/memberships.hpp"

namespace papiary::detail {

inline const StateSource& source_of(const Marker& marker) noexcept {
  return static_cast<const ProfilerMarker&>(marker).state;
}

inline Mark* enter_marked(const Marker& marker, const char* name, std::size_t size) noexcept {
  ThreadLog* const log = log_in(source_of(marker));
  return log != nullptr ? log->enter(nullptr, {name, size}) : nullptr;
}

inline Visit* enter_under(const StateSource& source, const Node* parent,
                          std::string_view name) noexcept {
  ThreadLog* const log = log_in(source);
  return log != nullptr ? log->enter(parent, name) : nullptr;
}

inline Mark* enter_inside(Mark& mark, const char* name, std::size_t size) noexcept {
  const auto& visit = static_cast<Visit&>(mark);
  return enter_under(visit.log->profiler().open, visit.node, {name, size});
}

inline void begin_marked(const Marker& marker, const char* name, std::size_t size) noexcept {
  if (ThreadLog* const log = log_in(source_of(marker))) log->begin({name, size});
}

inline void end_marked(const Marker& marker, const char* name, std::size_t size) noexcept {
  if (ThreadLog* const log = log_in(source_of(marker))) log->end({name, size});
}

inline ProfilerMarker marker_of(ProfilerState* profiler) noexcept {
  return {{enter_marked, begin_marked, end_marked}, profiler};
}

// A team's visit is an ordinary one of its first thread, and a member's visit of each other.

// OpenMP would wait for the parent's threads in a forked child.
inline bool has_team(const Visit& first) noexcept {
  return first.log->profiler().made_in == getpid();
}

// Calls `step(member)` on each other thread of the team, with null on one that is no member.
// Threads may have ended since the visit began, and new ones may have taken their numbers.
template <class Step>
void on_members(Team team, std::vector<TeamMember>& members, Step step) noexcept {
  auto find_own = [&] {
    const auto own = std::ranges::find(members, thread_id(), &TeamMember::thread);
    step(own != members.end() ? &*own : nullptr);
  };
  team.run(
      team.size, [](void* call, std::size_t) { (*static_cast<decltype(find_own)*>(call))(); },
      &find_own);
}

inline void leave_with_team(Mark& mark) noexcept {
  auto& first = static_cast<Visit&>(mark);
  // The visit may be all that keeps the profiler's state alive.
  const std::shared_ptr<ProfilerState> profiler = first.log->profiler().shared_from_this();
  Node& node = *first.node;
  const Team team = first.team;
  const bool reachable = has_team(first);
  std::vector<TeamMember> members = std::exchange(first.members, {});
  first.leave = ThreadLog::leave;
  ThreadLog::leave(first);

  const auto leave_own = [&](TeamMember* own) {
    constexpr long long more_than_a_start = 1'000'000;  // This very section may have made it.
    if (own == nullptr && nanoseconds_of(CLOCK_THREAD_CPUTIME_ID) > more_than_a_start)
      node.faults |= team_changed;
    if (own != nullptr && own->visit != nullptr)
      ThreadLog::leave_for_team(*std::exchange(own->visit, nullptr));
  };
  if (reachable) on_members(team, members, leave_own);
  for (const TeamMember& member : members) {
    if (member.visit != nullptr) ThreadLog::leave_for_team(*member.visit);
  }
}

// Takes the first readings of this thread's open visits anew, and those of their teams.
inline void restart_open_visits(ThreadLog& log) noexcept {
  const auto restart_own = [](TeamMember* own) {
    if (own == nullptr || own->visit == nullptr) return;
    own->visit->log->with_recorder([&](Recorder& recorder) { recorder.begin(*own->visit); });
  };
  log.with_recorder([&](Recorder& recorder) {
    for (const auto& visit : recorder.stack.open()) {
      if (!visit->members.empty() && has_team(*visit))
        on_members(visit->team, visit->members, restart_own);
      recorder.begin(*visit);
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
    visit.members.resize(team.size);
  } catch (const std::bad_alloc&) {
    visit.log->profiler().out_of_memory = true;
    return;
  }
  visit.team = team;
  visit.leave = leave_with_team;
  const auto enter_own = [](void* subject, std::size_t number) {
    auto& first = *static_cast<Visit*>(subject);
    Visit* const own =
        enter_under(first.log->profiler().open, first.node->parent, first.node->name);
    first.members[number] = {thread_id(), own};
    if (own != nullptr) own->for_team = true;
  };
  team.run(team.size, enter_own, &visit);
  // Waking the team is no part of the visit.
  visit.log->with_recorder([&](Recorder& recorder) { recorder.begin(visit); });
}

inline constexpr Mark visit_functions{ThreadLog::leave, enter_inside, share_with};

}  // namespace papiary::detail
