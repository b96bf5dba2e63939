#pragma once

// A PAPI set that was built from a recipe, and its end.

#include <papi.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "papiary/papi/detail/sets/recipe.hpp"

namespace papiary::detail {

// All that a read looks at.
struct Gate {
  static constexpr pid_t nobody = -1;

  Shared<pid_t> reader{nobody};  // The thread for which PAPI_read alone is right.
  int id = PAPI_NULL;
  unsigned size = 0;
};

struct Handle : Gate {
  Handle(const Lock& /*held*/, const Recipe& from) : recipe{from} {
    recipe.triggers.clear();
    for (Trigger* const trigger : from.triggers) {
      if (trigger->cancelled) continue;
      recipe.triggers.push_back(trigger);
      ++trigger->owners;
    }
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;

  [[gnu::cold, gnu::noinline]] ~Handle() {
    const Lock lock;
    close(lock);
    for (Trigger* const trigger : recipe.triggers) trigger->release(lock);
  }

  Shared<pid_t> runner{nobody};
  Recipe recipe;
  std::vector<long long> values;
  std::vector<long long> offsets;  // Subtracted from each read, while `reader` is nobody.
  Handle** entry = nullptr;        // In `handles`, of which a plugin may have its own.
  pid_t built_in = 0;
  std::uint64_t built_by = 0;  // The token of the thread that it counts.
  std::uint64_t stamp = 1;     // Never what a thread that is not ready has.
  long long started_at = 0;
  std::size_t leader = 0;  // The position of the event that PAPI has first.
  bool orphaned = false;

  [[nodiscard]] bool running() const noexcept { return runner.get() != nobody; }

  // The position in the recipe of the event that PAPI has at `index`.
  [[nodiscard]] std::size_t position_of(std::size_t index) const noexcept {
    return index == 0 ? leader : index <= leader ? index - 1 : index;
  }

  [[nodiscard]] bool runs_on_other_live_thread() const noexcept {
    return running() && runner.get() != thread_id() && built_in == getpid() &&
           thread_is_alive(runner.get());
  }

  [[nodiscard, gnu::cold]] std::string description() const {
    return concat({"the ", recipe.owner, " made at ", recipe.made_at.file_name(), ":",
                   decimal(recipe.made_at.line())});
  }

  // Forgets PAPI's set, which is not ours to touch any more.
  void disown() noexcept {
    if (entry != nullptr && *entry == this) *entry = nullptr;
    id = PAPI_NULL;
    built_by = 0;
    reader.set(nobody);
  }

  // A forked child shares its parent's descriptors: stopping them would freeze the parent's counts.
  [[gnu::cold]] void close(const Lock& /*held*/) noexcept {
    if (id != PAPI_NULL && built_in == getpid() && !papi_has_ended()) {
      int doomed = id;
      PAPI_stop(doomed, nullptr);
      PAPI_cleanup_eventset(doomed);
      PAPI_destroy_eventset(&doomed);
      this_thread.ready = 0;
    }
    disown();
  }
};

// A set that takes signals can be stopped only by its own thread, which does so at its next start.
[[gnu::cold, gnu::noinline]] inline void retire(Handle* handle) noexcept {
  if (handle == nullptr) return;
  const Lock lock;
  const bool signals = handle->recipe.uses_timer() || !handle->recipe.triggers.empty();
  if (signals && handle->id != PAPI_NULL && handle->runs_on_other_live_thread()) {
    handle->orphaned = true;
  } else {
    delete handle;
  }
}

// Owns a Handle. It spares a program that only counts from compiling <memory>.
class OwnedHandle {
 public:
  OwnedHandle() = default;
  explicit OwnedHandle(Handle* handle) noexcept : handle_{handle} {}
  OwnedHandle(OwnedHandle&& other) noexcept : handle_{other.handle_} { other.handle_ = nullptr; }
  OwnedHandle& operator=(OwnedHandle&& other) noexcept {
    Handle* const taken = other.handle_;
    other.handle_ = nullptr;
    retire(handle_);
    handle_ = taken;
    return *this;
  }
  ~OwnedHandle() { retire(handle_); }

  [[nodiscard]] Handle* get() const noexcept { return handle_; }
  Handle* operator->() const noexcept { return handle_; }
  Handle& operator*() const noexcept { return *handle_; }
  explicit operator bool() const noexcept { return handle_ != nullptr; }

 private:
  Handle* handle_ = nullptr;
};

// The first running set that `matches`.
template <class Predicate>
Handle* find_running(const Lock& /*held*/, Predicate matches) noexcept {
  for (int id = 0; id <= process.highest_handle; ++id) {
    if (handles[id] != nullptr && handles[id]->running() && matches(*handles[id])) {
      return handles[id];
    }
  }
  return nullptr;
}

// The set that has the counters which this thread wants for the recipe, if it is one of ours.
[[gnu::cold]] inline Handle* holder_of(const Lock& held, const Recipe& wanted) noexcept {
  const long long counted = wanted.attach != Recipe::none ? wanted.attach : thread_id();
  return find_running(held, [&](const Handle& other) {
    return other.runner.get() == counted && other.recipe.component == wanted.component &&
           other.recipe.attach == Recipe::none;
  });
}

}  // namespace papiary::detail
