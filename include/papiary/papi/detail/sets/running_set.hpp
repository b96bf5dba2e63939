#pragma once

// PAPI runs one set for each thread and component. A RunningSet is that set, or a direct one beside
// it, with the events of all its users.

#include <papi.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/papi/detail/runtime/descriptors.hpp"
#include "papiary/papi/detail/sets/set_reader.hpp"

namespace papiary::detail {

[[noreturn]] inline void fail_held(const Site& site, const char* component, std::string_view holder,
                                   const char* obstacle) {
  site.fail(PapiErrc::is_running, {"the thread's ", component, " counters are held by ", holder,
                                   ", and cannot be shared because of ", obstacle,
                                   ". End the one before the other starts"});
}

[[noreturn]] inline void fail_crowded(const Site& site, std::string_view holder) {
  site.fail(PapiErrc::too_many_events,
            {"too many events: they do not fit the counters beside those of ", holder,
             ", running on this thread. Count fewer, or the same ones"});
}

// The thread that runs the set needs the lock or the mutex of `ThreadSets`. Other threads need
// both.
class RunningSet {
 public:
  // Null while nothing runs. A handle may run on without users: see `leave`.
  [[nodiscard]] const Handle* handle() const noexcept { return handle_.get(); }
  [[nodiscard]] const std::vector<SetReader*>& users() const noexcept { return users_; }

  [[nodiscard]] std::string description() const {
    std::string text = users_.empty() ? handle_->recipe().description() : "";
    for (const SetReader* const user : users_) {
      add_to_list(text, " and ", user->recipe().description());
    }
    return text;
  }

  // Whether a user with this recipe, which has events, could count through the running handle.
  [[nodiscard]] bool can_share(const Recipe& wanted) const noexcept {
    return !users_.empty() && handle_->recipe().component == wanted.component &&
           obstacle(wanted) == nullptr;
  }

  // Throws for a recipe that needs the thread's counters, and cannot share them.
  [[noreturn]] void refuse(const Site& site, const Recipe& wanted) const {
    if (users_.empty()) {
      site.fail(PapiErrc::is_running, {"PAPI has failed to stop ", description(),
                                       ", which still holds the thread's counters"});
    }
    fail_held(site, component_at(wanted.component).name, description(), obstacle(wanted));
  }

  // Takes the first user, with a handle that has just started or is about to.
  void open(SetReader& user, const std::shared_ptr<Handle>& handle) {
    add(user, *handle);
    handle_ = handle;
  }

  // The quick way in, for a user that can share, if its events are being counted already: one read.
  bool try_join(SetReader& user) {
    if (!handle_->counters().starts_from_zero() || !has_events_of(user.recipe()) ||
        handle_->read() != PAPI_OK) {
      return false;
    }
    add(user, *handle_);
    return true;
  }

  // Adds a user that can share, and returns false if the handle turns out to be broken. After an
  // exception the other users count on.
  bool join(const Call& call, SetReader& user) {
    const Recipe& wanted = user.recipe();
    try {
      // Only PAPI's start can zero an event of unstated kind.
      if (!has_events_of(wanted) || wanted.has(Kind::unstated)) regroup(call, &user);
    } catch (const PapiError& error) {
      if (error.code() != PapiErrc::too_many_events || users_.empty()) throw;
      fail_crowded(call, description());
    }
    if (!users_.empty() && handle_->read() != PAPI_OK) evict(call, SetReader::State::lost);
    if (!users_.empty()) add(user, *handle_);
    return !users_.empty();
  }

  // The quick way out, where the handle has to run on or has been stopped.
  bool try_leave(SetReader& user) noexcept {
    if (users_.size() == 1) {
      if (handle_ != user.own_handle() || handle_->state() != Handle::State::stopped) return false;
      handle_.reset();
    }
    remove(user);
    return true;
  }

  // A handle that takes signals can be stopped only by its own thread, so any other thread
  // leaves the handle running.
  void leave(const Lock& held, SetReader& user, bool from_own_thread) noexcept {
    remove(user);
    if (users_.empty() && (from_own_thread || !handle_->recipe().takes_signals())) {
      evict(held, SetReader::State::stopped);
    }
  }

  // Ends every user's run, and the handle's. A handle that PAPI will not stop is kept for a retry.
  void evict(const Lock& held, SetReader::State next) noexcept {
    for (SetReader* const user : users_) user->end(next);
    users_.clear();
    if (!handle_) return;
    handle_->halt(held);
    if (handle_->state() != Handle::State::stuck) handle_.reset();
  }

  // Gives up the counters of events that nobody uses, where that loses no counts.
  void trim(const Call& call) {
    if (users_.empty() || !pause_loses_nothing()) return;
    if (wanted_by_all(nullptr).events.size() < handle_->recipe().events.size())
      regroup(call, nullptr);
  }

  // Starts a handle with the events of the users and of `newcomer`, and of nobody else.
  void regroup(const Call& call, const SetReader* newcomer) {
    const Recipe wanted = wanted_by_all(newcomer);
    std::shared_ptr<Handle> next = pause_loses_nothing() ? nullptr : handle_for(call, wanted);
    paused(call, [&] {
      if (!next) next = handle_for(call, wanted);
      call.check(next->start(call), "PAPI_start");
      handle_ = next;
    });
  }

  // Gives the one user's events these values.
  void write(const Call& call, std::span<const long long> values) {
    SetReader& user = *users_.front();
    if (users_.size() > 1) {
      fail_held(call, component_at(user.recipe().component).name, description(), "a write");
    }
    if (handle_->recipe().events.size() != values.size()) regroup(call, nullptr);
    call.check(user.status(), "PAPI_stop");
    handle_->write(call, user.recipe().events, values);
    user.take_zero(values.data());
  }

  // Opens a stopped handle on the counters that the running one takes up.
  std::shared_ptr<Handle> build_in_pause(const Call& call, const Recipe& recipe) {
    if (handle_->recipe().exclusive_feature() != nullptr) fail_crowded(call, description());
    std::shared_ptr<Handle> built;
    paused(call, [&] { built = std::make_shared<Handle>(call, recipe); });
    return built ? built : std::make_shared<Handle>(call, recipe);
  }

 private:
  // Why the recipe cannot be counted through the running handle; null if it can.
  [[nodiscard]] const char* obstacle(const Recipe& wanted) const noexcept {
    const Recipe& running = handle_->recipe();
    if (const char* const feature = running.exclusive_feature()) return feature;
    if (const char* const feature = wanted.exclusive_feature()) return feature;
    if (wanted.domain != running.domain) return "another domain";
    if (differ_in_cpu(wanted.events[0], running.events[0])) return "another :cpu=";
    return static_cast<const Settings&>(wanted) == running ? nullptr : "other options";
  }

  [[nodiscard]] bool has_events_of(const Recipe& wanted) const noexcept {
    bool all = true;
    for (const Event& event : wanted.events) all = all && handle_->recipe().has(event);
    return all;
  }

  // A pause misses none of the thread's own work, since the thread is in here meanwhile. A pause
  // does miss the work of a process or a node, so for those events it is kept short.
  [[nodiscard]] bool pause_loses_nothing() const noexcept {
    return traits_of(handle_->recipe().component).scope == EventScope::thread;
  }

  [[nodiscard]] Recipe wanted_by_all(const SetReader* newcomer) const {
    Recipe all = users_.front()->recipe();
    all.stands_aside = handle_->recipe().stands_aside;
    const auto include = [&](const SetReader& user) {
      for (const Event& event : user.recipe().events) {
        if (!all.has(event)) all.events.push_back(event);
      }
    };
    for (const SetReader* const user : users_) include(*user);
    if (newcomer != nullptr) include(*newcomer);
    return all;
  }

  [[nodiscard]] std::shared_ptr<Handle> handle_for(const Call& call, const Recipe& wanted) const {
    const std::shared_ptr<Handle>& first = users_.front()->own_handle();
    const bool first_fits =
        first && first->recipe().events == wanted.events && !wanted.stands_aside;
    if (first_fits && first->can_start(call)) return first;
    if (handle_->recipe().events == wanted.events && !wanted.needs_fresh_handle()) return handle_;
    return std::make_shared<Handle>(call, wanted);
  }

  // Stops the handle for `work`, which may start another in its place. Whatever happens, the users
  // count on from where they were, or are told that their counts are lost.
  template <class Work>
  void paused(const Call& call, Work work) {
    if (handle_->stop() != PAPI_OK) return evict(call, SetReader::State::lost);
    const HighDescriptors high;  // A profiler may be among the users.
    for (SetReader* const user : users_) user->fold();
    try {
      work();
    } catch (...) {
      resume(call);
      throw;
    }
    resume(call);
  }

  void resume(const Call& call) noexcept {
    try {
      if (handle_->state() != Handle::State::running)
        call.check(handle_->start(call), "PAPI_start");
      for (SetReader* const user : users_) user->unfold(*handle_);
    } catch (const std::exception&) {
      evict(call, SetReader::State::lost);
    }
  }

  void add(SetReader& user, Handle& handle) {
    users_.reserve(users_.size() + 1);
    user.begin(handle);
    users_.push_back(&user);
    users_.front()->set_alone(users_.size() == 1);
  }

  void remove(SetReader& user) noexcept {
    std::erase(users_, &user);
    user.end(SetReader::State::stopped);
    if (users_.size() == 1) users_.front()->set_alone(true);
  }

  std::shared_ptr<Handle> handle_;
  std::vector<SetReader*> users_;
};

}  // namespace papiary::detail
