#pragma once

// Starting, reading and stopping: all that lies off the fast paths in event_set.hpp.

#include <papi.h>

#include <ctime>
#include <span>

#include "papiary/papi/detail/runtime/signals.hpp"
#include "papiary/papi/detail/sets/build.hpp"
#include "papiary/papi/detail/sets/raw_value.hpp"

namespace papiary::detail {

inline int status_of(PapiErrc cause) noexcept { return static_cast<int>(cause); }

// PAPI_OK if this thread may use the set as a running one.
inline int running_status(const Handle* handle) noexcept {
  if (handle == nullptr || !handle->running()) return PAPI_ENOTRUN;
  return handle->runner.get() == thread_id() ? PAPI_OK : status_of(PapiErrc::wrong_thread);
}

[[noreturn, gnu::cold, gnu::noinline]] inline void fail_in_run(const Site& site,
                                                               const Handle* handle, int status,
                                                               const char* function) {
  const Lock lock;
  if (papi_has_ended()) fail_ended(site);
  const auto cause = static_cast<PapiErrc>(status);
  if (cause == PapiErrc::not_running) site.fail(cause, {"the set is not running. Start it first"});
  if (cause == PapiErrc::buffer_size) {
    site.fail(cause, {"the buffer is too small for the set's ", handle->size, " events"});
  }
  if (cause == PapiErrc::wrong_thread) {
    site.fail(cause, {"the set was started ",
                      handle->built_in != getpid()          ? "before this process was forked"
                      : handle->runs_on_other_live_thread() ? "on another thread"
                                                            : "on a thread that has ended",
                      ", and only that thread can read or stop it. Use one set for each thread"});
  }
  if (cause == PapiErrc::no_event_set) {
    site.fail(cause, {"PAPI has freed the running set, as it does when the application calls "
                      "PAPI_unregister_thread"});
  }
  site.fail(status, function);
}

inline void require_running(const Site& site, const Handle* handle) {
  if (const int status = running_status(handle)) fail_in_run(site, handle, status, "");
}

[[gnu::cold]] inline void require_stopped(const Site& site, const Handle* handle) {
  if (handle == nullptr || !handle->running()) return;
  require_running(site, handle);
  site.fail(PapiErrc::is_running, {"the set is running. Stop it first"});
}

// The clock by which multiplexed events take their turns.
inline long long turn_clock(const Recipe& recipe) noexcept {
  timespec now{};
  clock_gettime(recipe.counts_own_thread() ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1'000'000'000LL + now.tv_nsec;
}

// The zero point of a software-defined event is shared, so a second start would move the first's.
[[gnu::cold]] inline void require_unshared(const Call& call, const Event& event) {
  code_of(call, record_of(event));
  const Handle* const holder = find_running(call, [&](const Handle& other) {
    bool shared = false;
    for (const Event& theirs : other.recipe.events) shared = shared || theirs == event;
    return shared;
  });
  if (holder != nullptr && !event.instant()) {
    call.fail(PapiErrc::is_running, {event.name(), " is being counted by ", holder->description(),
                                     ", and PAPI lets one set at a time count it"});
  }
}

[[noreturn, gnu::cold, gnu::noinline]] inline void fail_to_start(const Site& site, Handle& handle,
                                                                 int status) {
  handle.runner.set(Handle::nobody);
  handle.reader.set(Handle::nobody);
  const Call call{site};
  handle.built_by = 0;
  if (status == PAPI_EISRUN) {
    const Handle* const holder = holder_of(call, handle.recipe);
    call.fail(
        PapiErrc::is_running,
        {"the thread's ", component_at(handle.recipe.component).name, " counters are held by ",
         holder != nullptr ? holder->description()
                           : "a set that was started outside this copy of papiary",
         ". PAPI runs one set for each thread and component: end that one, or add the events "
         "to it"});
  }
  if (status == PAPI_ECOUNT) fail_no_descriptors(call, "starting the set");
  call.fail(status, "PAPI_start");
}

// Makes the handle one that counts this thread from zero, and claims what it needs.
[[gnu::cold, gnu::noinline]] inline void prepare_start(const Site& site, OwnedHandle& handle) {
  const Call call{site};
  require_stopped(call, handle.get());
  if (!handle || handle->recipe.events.empty()) {
    call.fail(PapiErrc::invalid_argument, {"the set has no events"});
  }
  delete find_running(call, [](const Handle& other) {
    return other.orphaned && !other.runs_on_other_live_thread();
  });
  int state = 0;
  if (handle->built_by != this_thread.token || PAPI_state(handle->id, &state) != PAPI_OK ||
      handle->recipe.needs_fresh_handle()) {
    handle = build(call, handle->recipe);
  }
  const Recipe& recipe = handle->recipe;
  handle->values.resize(handle->size);
  if (is_sde(recipe.component)) {
    for (const Event& event : recipe.events) require_unshared(call, event);
  } else if (recipe.uses_timer()) {
    require_free_timer(call);
    require_free_signal(call, papi_timer(call).itimer_sig);
  } else if (is_perf(recipe.component) && recipe.triggers.empty()) {
    // PAPI_start reopens a set if the thread has touched another since, and reads tables that a
    // name look-up on another thread may be moving. A rehearsal does that under the lock.
    if (const int status = PAPI_start(handle->id)) fail_to_start(call, *handle, status);
    call.check(PAPI_stop(handle->id, handle->values.data()), "PAPI_stop");
    handle->stamp = unique_number(call);
    if (!recipe.needs_fresh_handle()) this_thread.ready = handle->stamp;
  }
  if (recipe.multiplex != Multiplex::off) handle->started_at = turn_clock(recipe);
  handle->runner.set(this_thread.id);
}

// From PAPI's values to the set's: in the recipe's order, and less the offsets.
inline void adjust(const Handle& handle, long long* values) noexcept {
  for (std::size_t i = 0; i < handle.leader; ++i) std::swap(values[i], values[i + 1]);
  for (std::size_t i = 0; i < handle.offsets.size(); ++i) {
    values[i] = raw_sum(values[i], -1, handle.offsets[i], handle.recipe.events[i].data_type());
  }
}

// Every check of a read, with no lock and no allocation.
[[gnu::noinline]] inline int checked_read(const Handle* handle,
                                          std::span<long long> values) noexcept {
  if (const int status = running_status(handle)) return status;
  if (values.size() < handle->size) return PAPI_EBUF;
  if (const int status = PAPI_read(handle->id, values.data())) return status;
  adjust(*handle, values.data());
  return PAPI_OK;
}

// From now on the set reads as `values`, or as zeros, plus what it counts.
inline void rebase(const Site& site, Handle& handle, const long long* values) {
  handle.reader.set(Handle::nobody);
  handle.offsets.resize(handle.size);
  site.check(PAPI_read(handle.id, handle.offsets.data()), "PAPI_read");
  for (std::size_t i = 0; values != nullptr && i < handle.size; ++i) {
    const DataType type = handle.recipe.events[i].data_type();
    handle.offsets[i] = raw_sum(handle.offsets[i], -1, values[i], type);
  }
}

// PAPI gives 0 for a multiplexed event that never had a counter, and no sign of it. After a reset,
// its own multiplexing gives a share of the turn before.
[[gnu::cold]] inline void require_every_turn(const Site& site, const Handle& handle) {
  const Recipe& recipe = handle.recipe;
  const long long elapsed = turn_clock(recipe) - handle.started_at;
  const Call call{site};
  const bool software = recipe.multiplex == Multiplex::software;
  const long long waiting = static_cast<long long>(handle.size) -
                            (software ? 1 : component_at(recipe.component).num_cntrs);
  constexpr long long longest_kernel_tick = 10'000'000;
  const long long needed = (waiting + 1) * (software ? papi_timer(call).ns : longest_kernel_tick);
  for (std::size_t i = 0; waiting > 0 && elapsed < needed && i < handle.size; ++i) {
    if (handle.values[i] != 0 && !software) continue;
    call.fail(PapiErrc::run_too_short,
              {recipe.events[i].name(), " may never have had its turn: the run took ",
               elapsed / 1000, " us, and multiplexing these events needs ", needed / 1000,
               " us. Measure for longer, or count fewer events"});
  }
}

inline void reset_running(const Site& site, Handle& handle) {
  if (handle.recipe.multiplex != Multiplex::off) handle.started_at = turn_clock(handle.recipe);
  // PAPI_reset keeps the counts of inherited children that have ended.
  if (handle.recipe.inherit) return rebase(site, handle, nullptr);
  handle.offsets.clear();
  if (const int status = PAPI_reset(handle.id)) fail_in_run(site, &handle, status, "PAPI_reset");
}

// PAPI_accum would add floating-point counts as integers.
inline void accumulate(const Site& site, Handle* handle, std::span<long long> totals) {
  require_running(site, handle);
  const int status =
      totals.size() < handle->size ? PAPI_EBUF : checked_read(handle, handle->values);
  if (status != PAPI_OK) fail_in_run(site, handle, status, "PAPI_read");
  if (handle->recipe.multiplex != Multiplex::off) require_every_turn(site, *handle);
  reset_running(site, *handle);
  for (std::size_t i = 0; i < handle->size; ++i) {
    totals[i] = raw_sum(totals[i], 1, handle->values[i], handle->recipe.events[i].data_type());
  }
}

inline void write(const Site& site, Handle* handle, std::span<const long long> values) {
  require_running(site, handle);
  const Call call{site};
  if (values.size() != handle->size) {
    call.fail(PapiErrc::invalid_argument, {values.size(), " values for ", handle->size, " events"});
  }
  // PAPI_write reads a value for each counter of the component, whatever the set holds.
  const PAPI_component_info_t& info = component_at(handle->recipe.component);
  std::vector<long long> padded(handle->size + static_cast<std::size_t>(info.num_cntrs));
  for (std::size_t i = 0; i < values.size(); ++i) padded[i] = values[i];
  const int status = PAPI_write(handle->id, padded.data());
  if (status == PAPI_ENOSUPP || status == PAPI_ECMP) {
    call.fail(PapiErrc::not_supported, {"the component ", info.name, " cannot write its counters"});
  }
  call.check(status, "PAPI_write");
  // The sde component would go on subtracting the values that it saw at the start.
  if (is_sde(handle->recipe.component)) rebase(call, *handle, values.data());
}

// What follows PAPI_stop. It leaves the counts in `values`, and the set stopped even if it throws.
[[gnu::noinline]] inline void finish_run(const Site& site, Handle& handle, int status) {
  handle.reader.set(Handle::nobody);
  handle.runner.set(Handle::nobody);
  adjust(handle, handle.values.data());
  handle.offsets.clear();
  if (status != PAPI_OK) {
    handle.built_by = this_thread.ready = 0;
    fail_in_run(site, &handle, status, "PAPI_stop");
  }
  if (handle.recipe.multiplex != Multiplex::off) require_every_turn(site, handle);
}

// Stops a run whose counts nobody wants.
[[gnu::cold, gnu::noinline]] inline void abandon_run(Handle* handle) noexcept {
  if (running_status(handle) != PAPI_OK) return;
  if (PAPI_stop(handle->id, nullptr) != PAPI_OK) handle->built_by = this_thread.ready = 0;
  handle->reader.set(Handle::nobody);
  handle->runner.set(Handle::nobody);
  handle->offsets.clear();
}

}  // namespace papiary::detail
