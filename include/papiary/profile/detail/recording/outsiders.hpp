#pragma once

// Finds work that a team region may have missed. OpenMP starts and ends threads at will and tells
// nobody, so the evidence is the CPU time that threads outside the team used during the visit.

#include <algorithm>
#include <optional>

#include "papiary/profile/detail/recording/profiler_state.hpp"

namespace papiary::detail {

// The CPU time of the threads that are no members, during a visit.
struct OutsidersTime {
  long long of_new = 0;    // Of threads that started during the visit.
  long long of_older = 0;  // Of the others, and whatever may be of either kind.
};

inline OutsidersTime outsiders_time(const TeamVisits& team, const ThreadClocks& now) noexcept {
  const ThreadClocks& before = team.clocks;
  OutsidersTime time;
  const long long of_ended = now.of_ended() - before.of_ended();
  bool older_has_ended = false;
  for (const ThreadClocks::Thread& thread : before.threads()) {
    const std::optional<long long> later = now.of(thread.id);
    time.of_older += later ? *later - thread.nanoseconds : -thread.nanoseconds;
    older_has_ended = older_has_ended || !later;
  }
  for (const ThreadClocks::Thread& thread : now.threads()) {
    if (!before.of(thread.id)) time.of_new += thread.nanoseconds;
  }
  (older_has_ended ? time.of_older : time.of_new) += of_ended;
  time.of_older -= team.cpu_of(team.first_thread, now);
  for (const TeamVisits::Member& member : team.members)
    time.of_older -= team.cpu_of(member.thread, now);
  return time;
}

// `team_changed` if OpenMP seems to have given the visit's work to outsiders, and `outsiders_ran`
// if the outsiders may as well have had work of their own.
inline Fault judge_outsiders(const ProfilerState& profiler, const TeamVisits& team,
                             const ThreadClocks& now, long long duration) noexcept {
  if (team.clocks.threads().empty() || now.threads().empty()) return no_fault;
  const OutsidersTime time = outsiders_time(team, now);
  // A thread that has begun to use `parent.region`, or has joined another team, may be counted.
  const bool unknown = profiler.arrivals == team.arrivals;
  constexpr long long more_than_noise = 50'000;
  if (unknown && time.of_new > more_than_noise) return team_changed;
  // The helper threads of MPI and of other libraries wake up now and then.
  const long long more_than_helpers = std::max(500'000LL, duration / 1000);
  if (time.of_new + time.of_older <= more_than_helpers) return no_fault;
  // Clang's run time keeps the threads of nested teams, so they are new in one visit at most.
  return unknown && profiler.openmp.nests() ? team_changed : outsiders_ran;
}

}  // namespace papiary::detail
