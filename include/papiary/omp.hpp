#pragma once

/// @file
/// Regions that count every thread of an OpenMP team.

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "papiary/profile/profiler.hpp"

namespace papiary {
namespace detail {

// OpenMP as the caller's file was compiled. Files with and without it may be parts of one program.
struct Team {
  std::size_t size = 1;
  // Calls `step(subject, number)` on each thread of a team of that size, but the first.
  void (*run)(std::size_t size, void (*step)(void*, std::size_t), void* subject) = nullptr;
};

}  // namespace detail

/// One visit of a whole team to a region; made by `team_region`. End it on the thread that made it.
class [[nodiscard]] TeamRegion {
 public:
  /// @cond
  TeamRegion(Region own, detail::Team team) noexcept : own_{std::move(own)}, team_{team} {
    if (own_.visit_ == nullptr || team.size == 1) return;
    detail::Visit& visit = *own_.visit_;
    try {
      members_.resize(team.size);
    } catch (const std::bad_alloc&) {
      visit.log->profiler().out_of_memory = true;
      return;
    }
    team.run(team.size, enter, this);
    // Waking the team is no part of the visit.
    visit.log->with_recorder([&](detail::Recorder& recorder) { recorder.begin(visit); });
  }
  /// @endcond

  /// Takes over the visit. As for a `Region`, there is no assignment.
  TeamRegion(TeamRegion&&) noexcept = default;
  TeamRegion& operator=(TeamRegion&&) = delete;

  ~TeamRegion() { end(); }

  /// Ends the visit now, on every thread of the team.
  void end() noexcept {
    own_.end();
    if (members_.empty()) return;
    team_.run(team_.size, leave, this);
    for (const Member& member : std::exchange(members_, {})) {
      if (member.visit != nullptr) detail::ThreadLog::leave(*member.visit);
    }
  }

  /// Enters a region inside this one, on any thread. The team's own need not: theirs nest anyway.
  Region region(Name name) const noexcept { return own_.region(name); }

 private:
  struct Member {
    pid_t thread = detail::no_thread;
    detail::Visit* visit = nullptr;
  };

  static void enter(void* self, std::size_t number) noexcept {
    TeamRegion& team = *static_cast<TeamRegion*>(self);
    const detail::Visit& first = *team.own_.visit_;
    Member& member = team.members_[number];
    member.thread = detail::thread_id();
    member.visit =
        detail::enter_region(first.log->profiler().open, first.node->parent, first.node->name);
    if (member.visit != nullptr) member.visit->for_team = true;
  }

  // Threads may have ended meanwhile, and others may have taken their numbers.
  static void leave(void* self, std::size_t /*number*/) noexcept {
    for (Member& member : static_cast<TeamRegion*>(self)->members_) {
      if (member.thread != detail::thread_id() || member.visit == nullptr) continue;
      return detail::ThreadLog::leave(*std::exchange(member.visit, nullptr));
    }
  }

  Region own_;
  detail::Team team_;
  std::vector<Member> members_;
};

/// @cond
#ifdef _OPENMP
inline namespace with_openmp {
#else
inline namespace without_openmp {
#endif
/// @endcond

/// Enters a region on every thread of the team that the next parallel section will have, so that a
/// parallel loop inside it is counted whole. Regions that those threads enter meanwhile nest under
/// it. Inside a parallel section, and without OpenMP, it is `profiler.region(name)`.
inline TeamRegion team_region(const Profiler& profiler, Name name) noexcept {
  detail::Team team;
#ifdef _OPENMP
  team.size = omp_get_level() != 0 ? 1 : static_cast<std::size_t>(omp_get_max_threads());
  team.run = [](std::size_t size, void (*step)(void*, std::size_t), void* subject) {
#pragma omp parallel num_threads(static_cast<int>(size))
    if (const int number = omp_get_thread_num()) step(subject, static_cast<std::size_t>(number));
  };
#endif
  return {profiler.region(name), team};
}

/// @cond
}  // inline namespace
/// @endcond
}  // namespace papiary
