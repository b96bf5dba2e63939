#pragma once

// Why a set cannot start, and why it cannot be read or stopped.

#include <papi.h>

#include <string>

#include "papiary/papi/detail/sets/thread_sets.hpp"
#include "papiary/papi/detail/sets/turns.hpp"

namespace papiary::detail {

// Throws if another thread counts the event. `because` ends the message.
inline void require_no_other_thread(const Call& call, const Event& event, const char* because) {
  const std::string holder = ThreadSets::find(call, [&](pid_t thread, const Recipe& other) {
    return thread != thread_id() && other.has(event);
  });
  if (holder.empty()) return;
  call.fail(PapiErrc::is_running,
            {event.name(), " is being counted on another thread by ", holder, ", and ", because});
}

// Throws if PAPI would take the GPUs from another thread's set without a word.
inline void require_free_gpus(const Call& call, int component) {
  const TakenGpu* const taken = taken_gpu(component_at(component).name, PAPI_OK);
  if (taken == nullptr) return;
  const std::string holder = ThreadSets::find(call, [&](pid_t thread, const Recipe& other) {
    return thread != thread_id() && other.component == component;
  });
  if (holder.empty()) return;
  call.fail(taken->cause, {taken->reason, ", which is ", holder, ", on another thread"});
}

// Throws if a read before the stop would spoil the event.
inline void require_many_reads(const Site& site, const Event& event) {
  const EventRecord& record = record_of(event);
  const std::string_view reason = why_single_read(traits_of(record.component), record.kind);
  if (reason.empty()) return;
  site.fail(PapiErrc::not_supported, {event.name(), " cannot be read while it runs: ", reason,
                                      ". Use an EventSet's measure, or its start and stop"});
}

inline void require_startable(const Call& call, const Recipe& recipe) {
  for (const Event& event : recipe.events) {
    require_existing(call, record_of(event));
    if (recipe.component == cpu_component) {
      require_countable_domain(call, record_of(event), recipe.domain);
    }
    if (record_of(event).kind == Kind::unstated) {
      require_no_other_thread(call, event, "PAPI keeps one zero point for it");
    }
  }
  require_free_gpus(call, recipe.component);
  if (recipe.uses_timer()) {
    require_free_timer(call);
    require_free_signal(call, papi_timer(call).itimer_sig);
  }
}

[[noreturn]] inline void fail_counters_lost(const Site& site, const Recipe& recipe) {
  if (recipe.component == cpu_component) {
    site.fail(PapiErrc::counters_lost,
              {"the kernel has given the hardware counters to somebody else, such as a system-wide "
               "perf or a monitoring daemon, and this run's counts are lost. Start again once that "
               "has ended, or count fewer events"});
  }
  site.fail(PapiErrc::counters_lost,
            {"a counter of the component ", component_at(recipe.component).name,
             " has gone backwards or failed, as when somebody clears it, and this run's counts are "
             "lost. Start again"});
}

[[noreturn]] inline void fail_work_was_missed(const Site& site, const Recipe& recipe) {
  if (!is_hybrid_cpu()) fail_counters_lost(site, recipe);
  site.fail(PapiErrc::counters_lost,
            {"the thread ran on the other kind of this hybrid CPU's cores, where the events do not "
             "count. Bind it to the performance cores, as with taskset or the launcher's binding"});
}

[[noreturn]] inline void fail_to_start(const Call& call, const Recipe& recipe, int status) {
  if (is_perf(recipe.component)) require_perf_event_open(call, "starting the set");
  if (status == PAPI_EISRUN) {
    const long long counted = recipe.attach != Recipe::none ? recipe.attach : thread_id();
    const std::string holder = ThreadSets::find(call, [&](pid_t thread, const Recipe& other) {
      return thread == counted && other.component == recipe.component && other.holds_thread() &&
             !other.counts_directly();
    });
    const char* const component = component_at(recipe.component).name;
    if (!holder.empty()) fail_held(call, component, holder, recipe.exclusive_feature());
    call.fail(
        PapiErrc::is_running,
        {"the thread's ", component,
         " counters are held by a set that was started outside papiary. PAPI "
         "runs one set for each thread and component",
         recipe.takes_signals() ? ", and only PAPI gives overflow and Multiplex::software" : "",
         ": stop that one first"});
  }
  if (const TakenGpu* const taken = taken_gpu(component_at(recipe.component).name, status)) {
    call.fail(taken->cause, {taken->reason});
  }
  if (status == PAPI_ECOUNT) fail_no_descriptors(call, "starting the set");
  if (status == PAPI_ECNFLCT || status == PAPI_ECLOST) fail_counters_lost(call, recipe);
  call.fail(status, "PAPI_start");
}

// `started` says where the set was started, in case that is the cause.
[[noreturn]] inline void fail_in_run(const Site& site, const Recipe& recipe, int status,
                                     const char* function, const char* started) {
  const Lock lock;
  if (papi_has_ended()) fail_ended(site);
  const auto cause = static_cast<PapiErrc>(status);
  switch (cause) {
    case PapiErrc::not_running:
      site.fail(cause, {"the set is not running. Start it first"});
    case PapiErrc::buffer_size:
      site.fail(cause, {"the buffer is too small for the set's ", recipe.events.size(), " events"});
    case PapiErrc::wrong_thread:
      site.fail(cause,
                {"the set was started ", started, ", and only that thread can read or stop it. ",
                 recipe.attach != Recipe::none || recipe.cpu != Recipe::none
                     ? "To watch from a monitoring thread, start the set on that thread: with "
                       "opt::attach, or opt::cpu and Granularity::system, it counts the same "
                       "wherever it is started"
                     : "Use one set for each thread"});
    case PapiErrc::no_event_set:
      site.fail(cause,
                {"PAPI has freed the running set, as it does when the application shuts PAPI down "
                 "and starts it again, or calls PAPI_unregister_thread. Start the set again"});
    case PapiErrc::counters_lost:
      fail_counters_lost(site, recipe);
    case PapiErrc::run_too_short:
      site.fail(cause, {"a multiplexed event may not have had its turn yet: these ",
                        recipe.events.size(), " need up to ", round_of_turns(lock, recipe) / 1000,
                        " us. Measure for longer, or count fewer events"});
    case PapiErrc::not_supported:
      for (const Event& event : recipe.events) require_many_reads(site, event);
      site.fail(cause, {"the component ", component_at(recipe.component).name,
                        " cannot be read while it runs. Use measure or stop"});
    default:
      site.fail(status, function);
  }
}

}  // namespace papiary::detail
