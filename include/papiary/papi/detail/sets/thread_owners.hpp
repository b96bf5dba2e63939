#pragma once

// The owners of one thread, and the list of all threads that have some.

#include <forward_list>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "papiary/papi/detail/runtime/thread_end.hpp"
#include "papiary/papi/detail/sets/owner.hpp"

namespace papiary::detail {

class ThreadOwners;

inline std::forward_list<std::shared_ptr<ThreadOwners>>& all_thread_owners(const Lock& /*held*/) {
  return process_wide<std::forward_list<std::shared_ptr<ThreadOwners>>>("threads", this_papi);
}

class ThreadOwners : public std::enable_shared_from_this<ThreadOwners> {
 public:
  static ThreadOwners& of_this_thread(const Lock& held) {
    if (this_thread().owners == nullptr) {
      call_at_thread_end<end_thread>();
      this_thread().owners =
          all_thread_owners(held).emplace_front(std::make_shared<ThreadOwners>()).get();
    }
    return *this_thread().owners;
  }

  // Lets the thread start and stop without the lock, while others may end a set of its.
  [[nodiscard]] std::unique_lock<std::mutex> guard() { return std::unique_lock{mutex_}; }

  [[nodiscard]] pid_t thread() const noexcept { return thread_; }

  // In a forked child, the parent's threads are not to be touched.
  [[nodiscard]] bool is_inherited() const noexcept {
    return this != this_thread().owners && process_ != getpid();
  }

  // The owner that has the thread's one set of the component, if any has.
  [[nodiscard]] Owner* holder(int component) noexcept {
    for (Owner& owner : owners_) {
      const Handle* const handle = owner.handle();
      if (handle && handle->recipe().component == component && handle->holds_thread()) {
        return &owner;
      }
    }
    return nullptr;
  }

  [[nodiscard]] Owner& idle_owner() {
    for (Owner& owner : owners_) {
      if (owner.handle() == nullptr) return owner;
    }
    return owners_.emplace_front();
  }

  // Stops the handles that were left running without users.
  void tidy(const Lock& held) noexcept {
    for (Owner& owner : owners_) {
      if (owner.users().empty()) owner.evict(held, Share::State::stopped);
    }
  }

  void evict_all(const Lock& held, Share::State next) noexcept {
    const auto guarded = guard();
    for (Owner& owner : owners_) owner.evict(held, next);
  }

  // Describes the first running owner in the process for which `matches(thread, recipe)`.
  template <class Predicate>
  static std::string find(const Lock& held, Predicate matches) {
    for (const auto& owners : all_thread_owners(held)) {
      if (owners->is_inherited()) continue;
      const auto guarded = owners->guard();
      for (const Owner& owner : owners->owners_) {
        if (owner.handle() && matches(owners->thread_, owner.handle()->recipe())) {
          return owner.description();
        }
      }
    }
    return {};
  }

 private:
  static void end_thread() noexcept {
    ThreadOwners* const mine = this_thread().owners;
    if (mine == nullptr) return;
    // A profiler takes its last readings at the thread's end too, so this asks for a second call,
    // which comes after those.
    if (!std::exchange(mine->ending_, true)) return call_at_thread_end<end_thread>();
    const Lock lock;
    mine->evict_all(lock, Share::State::orphaned);
    this_thread().owners = nullptr;
    all_thread_owners(lock).remove_if([&](const auto& owners) { return owners.get() == mine; });
  }

  std::mutex mutex_;
  std::forward_list<Owner> owners_;
  const pid_t thread_ = thread_id();
  const pid_t process_ = getpid();
  bool ending_ = false;
};

// There is one timer in a process, and the first set to stop would end it for all.
inline void require_free_timer(const Call& call) {
  const std::string holder =
      ThreadOwners::find(call, [](pid_t, const Recipe& other) { return other.uses_timer(); });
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
                         recipe.component == cpu_component && this_thread().owners != nullptr;
    Owner* const holder = crowded ? this_thread().owners->holder(cpu_component) : nullptr;
    if (holder == nullptr || holder->users().empty()) throw;
    return holder->build_in_pause(call, recipe);
  }
}

}  // namespace papiary::detail
