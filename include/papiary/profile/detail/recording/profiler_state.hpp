#pragma once

// What a profiler's threads share, and how each finds its own log.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <memory>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/papi/probe.hpp"
#include "papiary/profile/detail/recording/thread_log.hpp"
#include "papiary/profile/report.hpp"

namespace papiary::detail {

// The events of one component.
struct EventGroup {
  Recipe recipe;
  std::vector<Slot> slots;
};

// What measuring adds to a metric: inside each visit, and to each region around it.
struct Cost {
  double inside = 0;
  double around = 0;
};

struct Membership {
  std::uint64_t profiler = 0;
  pid_t thread = Gate::nobody;  // A forked child inherits this, under another id.
  ThreadLog* log = nullptr;
};

PAPIARY_DETAIL_SHARED inline constinit thread_local Membership last_membership;

// The logs of one thread. It closes their counters when the thread ends.
class Memberships {
 public:
  // Null while the thread is ending.
  static Memberships* of_this_thread() noexcept {
    if (destroyed) return nullptr;
    static thread_local Memberships memberships;
    return &memberships;
  }

  ~Memberships() {
    const Lock lock;
    // The main thread goes on to destroy the statics, which may be regions or enter some.
    for (const Entry& entry : entries_) {
      if (const auto log = entry.log.lock(); log && thread_id() != getpid())
        log->close_counters(lock);
    }
    last_membership = {};
    destroyed = true;
  }

  [[nodiscard]] ThreadLog* find(std::uint64_t profiler) const noexcept {
    for (const Entry& entry : entries_) {
      const Membership& member = entry.membership;
      if (member.profiler == profiler && member.thread == thread_id()) return member.log;
    }
    return nullptr;
  }

  void add(std::uint64_t profiler, const std::shared_ptr<ThreadLog>& log) {
    std::erase_if(entries_, [](const Entry& entry) { return entry.log.expired(); });
    entries_.push_back({{profiler, thread_id(), log.get()}, log});
  }

 private:
  struct Entry {
    Membership membership;
    std::weak_ptr<ThreadLog> log;
  };

  static inline constinit thread_local bool destroyed = false;
  std::vector<Entry> entries_;
};

inline std::string cannot_count(std::string_view what, const PapiError& error) {
  return concat({"could not count ", what, ": ", reason_of(error)});
}

inline std::string joined_names(std::span<const Event> events) {
  std::string names;
  for (const Event& event : events) names += concat({names.empty() ? "" : ", ", event.name()});
  return names;
}

class ProfilerState {
 public:
  explicit ProfilerState(std::source_location where) : made_at{where} { add_log(Lock{}); }
  ProfilerState(const ProfilerState&) = delete;
  ProfilerState& operator=(const ProfilerState&) = delete;

  // Under the lock, so that a thread that is ending cannot keep a log's counters open for longer.
  ~ProfilerState() {
    const Lock lock;
    logs.clear();
  }

  // Whether `last_membership` has this thread's log.
  [[nodiscard]] bool was_used_last() const noexcept {
    return last_membership.profiler == id_ && last_membership.thread == this_thread.id;
  }

  // This thread's log, or null if there is no memory for it.
  ThreadLog* switch_log() noexcept {
    const Memberships* const known = Memberships::of_this_thread();
    ThreadLog* log = known != nullptr ? known->find(id_) : nullptr;
    try {
      if (log == nullptr) log = &join();
    } catch (const std::bad_alloc&) {
      out_of_memory = true;
      return nullptr;
    }
    last_membership = {id_, thread_id(), log};
    return log;
  }

  // Fixed once the profiler has been made.
  const std::source_location made_at;
  std::vector<Metric> metrics = basic_metrics();
  std::vector<Cost> costs;
  std::vector<EventGroup> per_thread;
  std::vector<std::string> notes;

  std::vector<std::shared_ptr<ThreadLog>> logs;  // Guarded by the lock.
  std::atomic<bool> out_of_memory{false};

 private:
  [[gnu::cold]] ThreadLog& join() {
    const Lock lock;
    // A plugin's copy of these headers may have been here first.
    for (const auto& log : logs) {
      if (log->thread == thread_id() && !log->ended) return *log;
    }
    ThreadLog& log = add_log(lock);
    for (const EventGroup& group : per_thread) {
      try {
        const Call call{"Profiler::region", made_at};
        EventSet set;
        SetAccess::handle(set) = build(call, group.recipe);
        SetAccess::start(call, set);
        log.adopt(std::move(set), group.slots);
      } catch (const PapiError& error) {
        log.problems.push_back(cannot_count(joined_names(group.recipe.events), error));
      }
    }
    return log;
  }

  ThreadLog& add_log(const Lock& /*held*/) {
    const auto& log = logs.emplace_back(std::make_shared<ThreadLog>(*this));
    if (Memberships* const known = Memberships::of_this_thread()) known->add(id_, log);
    return *log;
  }

  // An address alone may be given to a later profiler, and a counter exists once in each plugin.
  const std::uint64_t id_ = static_cast<std::uint64_t>(now_in_nanoseconds()) * 0x9e3779b97f4a7c15 +
                            reinterpret_cast<std::uintptr_t>(this);
};

}  // namespace papiary::detail
