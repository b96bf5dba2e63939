#pragma once

// The running sets of one thread, and the list of all threads that have some.

#include <forward_list>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "papiary/papi/detail/runtime/thread_end.hpp"
#include "papiary/papi/detail/sets/running_set.hpp"

namespace papiary::detail {

class ThreadSets;

inline std::forward_list<std::shared_ptr<ThreadSets>>& all_thread_sets(const Lock& /*held*/) {
  return process_wide<std::forward_list<std::shared_ptr<ThreadSets>>>("threads", this_papi);
}

class ThreadSets : public std::enable_shared_from_this<ThreadSets> {
 public:
  static ThreadSets& of_this_thread(const Lock& held) {
    if (this_thread().sets == nullptr) {
      call_at_thread_end<end_thread>();
      this_thread().sets =
          all_thread_sets(held).emplace_front(std::make_shared<ThreadSets>()).get();
    }
    return *this_thread().sets;
  }

  // Lets the thread start and stop without the lock, while other threads may end one of its sets.
  [[nodiscard]] std::unique_lock<std::mutex> guard() { return std::unique_lock{mutex_}; }

  [[nodiscard]] pid_t thread() const noexcept { return thread_; }

  // In a forked child, the parent's threads are not to be touched.
  [[nodiscard]] bool is_inherited() const noexcept {
    return this != this_thread().sets && process_ != getpid();
  }

  // The running set that a user with this recipe can count through, if there is one.
  [[nodiscard]] RunningSet* sharer(const Recipe& recipe) noexcept {
    for (RunningSet& set : sets_) {
      if (set.can_share(recipe)) return &set;
    }
    return nullptr;
  }

  // A running set that holds the thread's counters of the component, if there is one.
  [[nodiscard]] RunningSet* holder(int component) noexcept {
    for (RunningSet& set : sets_) {
      const Handle* const handle = set.handle();
      if (handle && handle->recipe().component == component && handle->holds_thread()) {
        return &set;
      }
    }
    return nullptr;
  }

  [[nodiscard]] RunningSet& idle_set() {
    for (RunningSet& set : sets_) {
      if (set.handle() == nullptr) return set;
    }
    return sets_.emplace_front();
  }

  // Stops the handles that were left running without users.
  void tidy(const Lock& held) noexcept {
    for (RunningSet& set : sets_) {
      if (set.users().empty()) set.evict(held, SetReader::State::stopped);
    }
  }

  void evict_all(const Lock& held, SetReader::State next) noexcept {
    const auto guarded = guard();
    for (RunningSet& set : sets_) set.evict(held, next);
  }

  // Describes the first running set in the process for which `matches(thread, recipe)`.
  template <class Predicate>
  static std::string find(const Lock& held, Predicate matches) {
    for (const auto& sets : all_thread_sets(held)) {
      if (sets->is_inherited()) continue;
      const auto guarded = sets->guard();
      for (const RunningSet& set : sets->sets_) {
        if (set.handle() && matches(sets->thread_, set.handle()->recipe())) {
          return set.description();
        }
      }
    }
    return {};
  }

 private:
  static void end_thread() noexcept {
    ThreadSets* const mine = this_thread().sets;
    if (mine == nullptr) return;
    // A profiler takes its last readings at the thread's end too, so this asks for a second call,
    // which comes after those.
    if (!std::exchange(mine->ending_, true)) return call_at_thread_end<end_thread>();
    const Lock lock;
    mine->evict_all(lock, SetReader::State::orphaned);
    this_thread().sets = nullptr;
    all_thread_sets(lock).remove_if([&](const auto& sets) { return sets.get() == mine; });
  }

  std::mutex mutex_;
  std::forward_list<RunningSet> sets_;
  const pid_t thread_ = thread_id();
  const pid_t process_ = getpid();
  bool ending_ = false;
};

// There is one timer in a process, and the first set to stop would end it for all.
inline void require_free_timer(const Call& call) {
  const std::string holder =
      ThreadSets::find(call, [](pid_t, const Recipe& other) { return other.uses_timer(); });
  if (holder.empty()) return;
  call.fail(PapiErrc::is_running, {"PAPI's one timer is in use by ", holder,
                                   ". Multiplex::kernel and hardware overflow need no timer"});
}

// A stopped handle. To open an event the kernel needs a free counter, if only for a moment.
inline std::shared_ptr<Handle> build(const Call& call, const Recipe& recipe) {
  try {
    return std::make_shared<Handle>(call, recipe);
  } catch (const PapiError& error) {
    const bool crowded = error.code() == PapiErrc::too_many_events &&
                         recipe.component == cpu_component && this_thread().sets != nullptr;
    RunningSet* const holder = crowded ? this_thread().sets->holder(cpu_component) : nullptr;
    if (holder == nullptr || holder->users().empty()) throw;
    return holder->build_in_pause(call, recipe);
  }
}

}  // namespace papiary::detail
