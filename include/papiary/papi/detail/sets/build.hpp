#pragma once

// Builds a handle from a recipe. PAPI accepts many changes to a live set and then counts wrongly,
// so every change builds a new one, and the old one stays if that fails.

#include <papi.h>

#include <cerrno>

#include "papiary/papi/detail/sets/configure.hpp"
#include "papiary/papi/detail/sets/handle.hpp"

namespace papiary::detail {

inline OwnedHandle build(const Call& call, const Recipe& recipe);

[[noreturn, gnu::cold]] inline void fail_too_many(const Call& call, const Handle& handle,
                                                  const Event& event) {
  const Recipe& recipe = handle.recipe;
  const Handle* const holder = holder_of(call, recipe);
  const bool may_multiplex = recipe.multiplex == Multiplex::off && is_perf(recipe.component);
  if (holder != nullptr && may_multiplex) {
    call.fail(PapiErrc::too_many_events, {"no counter is left for ", event.name(), " while ",
                                          holder->description(), " runs on this thread"});
  }
  call.fail(PapiErrc::too_many_events,
            {"too many events: no counter is left for ", event.name(), " beside the ", handle.size,
             " before it. ",
             may_multiplex ? "Set opt::multiplex to Multiplex::kernel, or count" : "Count",
             " them in several runs"});
}

[[noreturn, gnu::cold]] inline void fail_to_add(const Call& call, const Handle& handle,
                                                const Event& event, int status) {
  const std::string& name = event.name();
  const bool hardware = handle.recipe.component == cpu_component;
  if (errno == EMFILE || errno == ENFILE) fail_no_descriptors(call, name);
  if (status == PAPI_EPERM) fail_not_permitted(call, name);
  if (handle.size > 0) {
    // What PAPI and the kernel call a full set differs by CPU. If the event opens alone, it is one.
    Recipe alone = handle.recipe;
    alone.events.assign(1, event);
    alone.triggers.clear();
    build(call, alone);
    fail_too_many(call, handle, event);
  }
  if (status == PAPI_ECNFLCT || status == PAPI_ECOUNT) fail_too_many(call, handle, event);
  const bool unknown = status == PAPI_ENOEVNT || status == PAPI_ENOSUPP;
  if (hardware && unknown && lacks_pmu()) fail_no_pmu(call, name);
  if (unknown && name.starts_with("PAPI_")) {
    call.fail(PapiErrc::not_supported, {"the preset ", name, " cannot be counted on this CPU. ",
                                        "papiary::presets() and probe() tell which can"});
  }
  call.fail(unknown ? PapiErrc::not_supported : static_cast<PapiErrc>(status),
            {name, " is listed but does not open here (PAPI_add_event: ", papi_error_text(status),
             "). It may need a qualifier, such as a unit mask or :cpu=0, or other hardware"});
}

[[gnu::cold]] inline void open_event(const Call& call, Handle& handle, const Event& event) {
  // PAPI's array for these has 32 places, and no check.
  if (handle.recipe.multiplex == Multiplex::software && handle.size == 32) {
    fail_too_many(call, handle, event);
  }
  const int code = code_of(call, record_of(event));
  errno = 0;
  if (const int status = PAPI_add_event(handle.id, code)) fail_to_add(call, handle, event, status);
  ++handle.size;
}

[[gnu::cold]] inline void create_papi_set(const Call& call, Handle& handle) {
  int id = PAPI_NULL;
  call.check(PAPI_create_eventset(&id), "PAPI_create_eventset");
  if (id == 0) {  // The application has given it up; see reserve_handles.
    id = PAPI_NULL;
    call.check(PAPI_create_eventset(&id), "PAPI_create_eventset");
  }
  if (id >= max_handles - 1) {
    PAPI_destroy_eventset(&id);
    call.fail(PapiErrc::no_memory, {"a process can have ", max_handles - 3, " sets at a time"});
  }
  // PAPI frees a thread's sets when the application unregisters it, and gives their numbers anew.
  if (handles[id] != nullptr) handles[id]->disown();
  handles[id] = &handle;
  handle.entry = &handles[id];
  if (id > process.highest_handle) process.highest_handle = id;
  handle.id = id;
  handle.built_in = getpid();
}

[[gnu::cold]] inline OwnedHandle build(const Call& call, const Recipe& recipe) {
  OwnedHandle handle{new Handle{call, recipe}};
  require_compatible(call, handle->recipe);
  if (recipe.component == any_component) return handle;
  create_papi_set(call, *handle);
  configure(call, recipe, handle->id);
  // After an overflow, some kernels do not resume an event that is not its group's leader.
  if (const auto& triggers = handle->recipe.triggers; !triggers.empty()) {
    while (recipe.events[handle->leader] != triggers[0]->event) ++handle->leader;
  }
  for (std::size_t i = 0; i < recipe.events.size(); ++i) {
    open_event(call, *handle, recipe.events[handle->position_of(i)]);
  }
  for (Trigger* const trigger : handle->recipe.triggers) trigger->arm(call, handle->id);
  handle->built_by = this_thread.token;
  return handle;
}

// Options are tried when they are set, so that the error points there and not at a later add.
[[gnu::cold]] inline void try_on_cpu_if_unbound(const Call& call, Recipe recipe) {
  if (recipe.component != any_component || !is_enabled(call, cpu_component)) return;
  bind_component(call, recipe, cpu_component, "a set");
  build(call, recipe);
}

// Appending is the one change that PAPI gets right, and a rebuild for each would be quadratic.
[[gnu::cold]] inline void append(const Call& call, OwnedHandle& handle, Event event) {
  Recipe recipe = handle->recipe;
  add_event(call, recipe, event);
  if (handle->built_by != this_thread.token || !recipe.triggers.empty()) {
    handle = build(call, recipe);
    return;
  }
  handle->built_by = 0;  // A failed add reopens the other events, which can fail as well.
  open_event(call, *handle, event);
  handle->recipe.events.swap(recipe.events);
  handle->built_by = this_thread.token;
}

}  // namespace papiary::detail
