#pragma once

// A team region: an ordinary visit on the team's first thread, and a member's visit on each other.

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <memory>
#include <new>
#include <optional>
#include <utility>
#include <vector>

#include "papiary/profile/detail/recording/memberships.hpp"
#include "papiary/profile/detail/recording/profiler_state.hpp"

namespace papiary::detail {

// Finds work that a team region may have missed. OpenMP starts and ends threads at will and tells
// nobody, so the evidence is the CPU time that threads outside the team used during the visit.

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

// Notes the state of all threads, against which the end of the visit is judged.
inline void watch_threads(Visit& first) noexcept {
  TeamVisits& team = first.team;
  team.first_thread = thread_id();
  team.arrivals = first.log.profiler().arrivals;
  try {
    first.log.last_clocks.update();
    team.clocks = first.log.last_clocks;
  } catch (const std::bad_alloc&) {
    team.clocks = {};
    first.log.record.out_of_memory = true;
  }
  team.began = nanoseconds_of(CLOCK_MONOTONIC);
}

// Empty if there is no memory.
inline ThreadClocks clocks_now(const TeamVisits& team, ProfilerState& profiler) noexcept try {
  ThreadClocks now = team.clocks;
  now.update();
  return now;
} catch (const std::bad_alloc&) {
  profiler.out_of_memory = true;
  return {};
}

// Ends a visit through `leave`. Returns its node, or null if the visit was left out.
inline Node* counted_in(Visit& visit, auto leave) noexcept {
  Node* const node = visit.node;
  const auto visits = node->totals.visits();
  leave(visit);
  return node->totals.visits() > visits ? node : nullptr;
}

// Returns false if OpenMP has replaced a member. Whatever the new thread did is lost, however
// short.
inline bool leave_on_members(TeamVisits& team, bool reachable) noexcept {
  std::atomic<std::size_t> found{0};
  const auto leave_own = [&](TeamVisits::Member* own) {
    if (own == nullptr) return;
    ++found;
    if (own->visit == nullptr) return;
    own->counted_in = counted_in(*std::exchange(own->visit, nullptr), ThreadLog::leave_for_team);
  };
  if (reachable && !team.members.empty()) on_members(team, leave_own);
  std::size_t members = 0;
  for (const TeamVisits::Member& member : team.members) {
    if (member.thread != no_thread) ++members;
    if (member.visit != nullptr) ThreadLog::leave_for_team(*member.visit);
  }
  return found == members;
}

inline void leave_with_team(Mark& mark) noexcept {
  auto& first = static_cast<Visit&>(mark);
  // The visit may be all that keeps the profiler's state alive.
  const std::shared_ptr<ProfilerState> profiler = first.log.profiler().shared_from_this();
  Node& node = *first.node;

  const bool reachable = has_team(first);
  TeamVisits team = std::exchange(first.team, {});
  first.leave = ThreadLog::leave;
  const bool counted = counted_in(first, ThreadLog::leave) != nullptr;
  const long long ended = nanoseconds_of(CLOCK_MONOTONIC);

  // Before the members leave: that parallel section may itself start threads.
  const ThreadClocks now = reachable ? clocks_now(team, *profiler) : ThreadClocks{};
  const bool intact = leave_on_members(team, reachable);
  if (!reachable) return;
  node.faults |= intact ? judge_outsiders(*profiler, team, now, ended - team.began) : team_changed;

  // A thread that slept throughout still gets a value, so that it lowers the team's mean.
  const auto add_cpu = [&](Node* to, pid_t thread) {
    if (to != nullptr && now.of(thread)) to->team_cpu += std::max(1LL, team.cpu_of(thread, now));
  };
  if (counted && !team.members.empty()) {
    if (profiler->openmp.spins()) node.faults |= team_spun;
    add_cpu(&node, team.first_thread);
    for (const auto& member : team.members) add_cpu(member.counted_in, member.thread);
  }
  node.team_upkeep += nanoseconds_of(CLOCK_MONOTONIC) - ended;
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
      if (visit->team.first_thread != no_thread) watch_threads(*visit);
      recorder.read_entry(*visit);
    }
  });
}

inline void share_with(Mark& mark, Team team) noexcept {
  auto& visit = static_cast<Visit&>(mark);
  if (!has_team(visit)) {
    if (team.size > 1) visit.node->faults |= team_changed;
    return;
  }
  const long long start = nanoseconds_of(CLOCK_MONOTONIC);
  try {
    if (team.size > 1) visit.team.members.resize(team.size);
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
  if (team.size > 1) team.run(team.size, enter_own, &visit);
  watch_threads(visit);
  visit.node->team_upkeep += visit.team.began - start;
  // Waking the team is no part of the visit.
  visit.log.with_recorder([&](Recorder& recorder) { recorder.read_entry(visit); });
}

}  // namespace papiary::detail
