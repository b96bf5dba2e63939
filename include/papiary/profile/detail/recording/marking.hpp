#pragma once

// The functions behind the tables of detail/marker.hpp.

#include <atomic>
#include <cstddef>
#include <new>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/profile/detail/recording/memberships.hpp"

namespace papiary::detail {

inline Mark* enter_marked(const Marker& marker, const char* name, std::size_t size) noexcept;
inline void begin_marked(const Marker& marker, const char* name, std::size_t size) noexcept;
inline void end_marked(const Marker& marker, const char* name, std::size_t size) noexcept;

struct ProfilerMarker : Marker {
  constexpr explicit ProfilerMarker(ProfilerState* of) noexcept
      : Marker{enter_marked, begin_marked, end_marked}, state{of} {}

  StateSource state;
};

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

// A team's visit is an ordinary one of its first thread, and a member's visit of each other.

inline void leave_with_team(Mark& mark) noexcept {
  auto& first = static_cast<Visit&>(mark);
  const Team team = first.team;
  std::vector<TeamMember> members = std::exchange(first.members, {});
  first.leave = ThreadLog::leave;
  ThreadLog::leave(first);

  // Threads may have ended meanwhile, and others may have taken their numbers.
  const auto leave_own = [](void* all, std::size_t /*number*/) {
    for (TeamMember& member : *static_cast<std::vector<TeamMember>*>(all)) {
      if (member.thread != thread_id() || member.visit == nullptr) continue;
      return ThreadLog::leave_for_team(*std::exchange(member.visit, nullptr));
    }
  };
  team.run(team.size, leave_own, &members);
  for (const TeamMember& member : members) {
    if (member.visit != nullptr) ThreadLog::leave_for_team(*member.visit);
  }
}

inline void share_with(Mark& mark, Team team) noexcept {
  if (team.size <= 1) return;
  auto& visit = static_cast<Visit&>(mark);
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
