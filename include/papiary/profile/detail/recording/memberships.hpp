#pragma once

// How a thread finds its log in each profiler, and gives the log up when the thread ends.

#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/papi/detail/runtime/thread_end.hpp"
#include "papiary/profile/detail/recording/profiler_state.hpp"

namespace papiary::detail {

struct Membership {
  std::shared_ptr<ProfilerState> profiler;
  ThreadLog* log;
};

struct Memberships {
  // The profiler that was used last. `all` keeps its state alive, so no other gets that address.
  const ProfilerState* last = nullptr;
  ThreadLog* last_log = nullptr;
  std::vector<Membership>* all = nullptr;
};

inline Memberships& memberships() noexcept { return thread_wide<Memberships>("memberships"); }

// The result of `memberships()`, or until this module has called that, none.
inline constexpr Memberships no_memberships;
PAPIARY_DETAIL_CACHE inline constinit thread_local const Memberships* known_memberships =
    &no_memberships;

// Gives up the logs for which `ends(membership)`. A forked child keeps its parent's logs for good,
// since regions that were open at the fork point into those logs.
template <class Predicate>
void leave_profilers(Predicate ends) noexcept {
  if (memberships().all == nullptr) return;
  const Lock lock;
  memberships().last_log = nullptr;
  std::erase_if(*memberships().all, [&](const Membership& member) {
    if (member.log->is_mine() && ends(member)) member.log->vacate(lock, member.profiler);
    return !member.log->is_mine() && member.log->process() == getpid();
  });
}

inline void leave_closed_profilers() noexcept {
  leave_profilers([](const Membership& member) { return member.profiler->open == nullptr; });
}

inline void leave_all_profilers() noexcept {
  leave_profilers([](const Membership&) { return true; });
  if (memberships().all != nullptr && memberships().all->empty())
    delete std::exchange(memberships().all, nullptr);
}

// Null if this thread has entered no region of the profiler, which may have been destroyed.
inline ThreadLog* find_log(const ProfilerState* profiler) noexcept {
  if (memberships().all == nullptr) return nullptr;
  for (const Membership& member : *memberships().all) {
    if (member.profiler.get() == profiler && member.log->is_mine()) return member.log;
  }
  return nullptr;
}

// Gives this thread a log, with no counters yet.
inline ThreadLog& join(const Lock& held, ProfilerState& profiler, OmpNumber number) {
  leave_closed_profilers();
  if (memberships().all == nullptr) {
    // In a forked child the last log is the parent's.
    [[maybe_unused]] static const int hook =
        pthread_atfork(nullptr, nullptr, [] { memberships().last_log = nullptr; });
    call_at_thread_end<leave_all_profilers>();
    memberships().all = new std::vector<Membership>;
  }
  memberships().all->reserve(memberships().all->size() + 1);
  ThreadLog& log = profiler.join(held, number);
  memberships().all->push_back({profiler.shared_from_this(), &log});
  return log;
}

// Finds or makes this thread's log. Null if the profiler has ended, or there is no memory for a
// log.
[[gnu::noinline]] inline ThreadLog* switch_log(const StateSource& source) noexcept {
  ProfilerState* profiler = source;
  if (profiler == nullptr) return nullptr;
  ThreadLog* log = find_log(profiler);
  if (log == nullptr) {
    const Lock lock;
    profiler = source;
    if (profiler == nullptr || profiler->open == nullptr) return nullptr;
    try {
      log = &join(lock, *profiler, profiler->openmp.number_of_this_thread());
      const Plan& plan = profiler->plan;
      const Groups of_workers = plan.counts_all_threads ? clock_group : plan.per_thread;
      const Groups groups =
          log == profiler->guarded(lock).logs.front().get() ? ~Groups{} : of_workers;
      log->with_recorder(
          [&](Recorder& own) { own.meter.start(groups, Meter::OnRefusal::carries_on); });
    } catch (const std::bad_alloc&) {
      profiler->out_of_memory = true;
      return nullptr;
    }
  }
  known_memberships = &memberships();
  memberships().last = profiler;
  return memberships().last_log = log;
}

// As `switch_log`, with a fast way for the profiler that was used last.
// The state is not touched unless this thread is one of its owners.
[[gnu::always_inline]] inline ThreadLog* log_in(const StateSource& source) noexcept {
  const Memberships& mine = *known_memberships;
  ThreadLog* const log = mine.last_log;
  const bool same = mine.last == source.load(std::memory_order_relaxed);
  if (same && log != nullptr) [[likely]]
    return log;
  return switch_log(source);
}

inline Visit* enter_under(const StateSource& source, const Node* parent,
                          std::string_view name) noexcept {
  ThreadLog* const log = log_in(source);
  if (log == nullptr) return nullptr;
  if (!std::exchange(log->has_arrived, true)) ++log->profiler().arrivals;
  return log->enter(parent, name);
}

}  // namespace papiary::detail
