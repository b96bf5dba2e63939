#pragma once

// The one way into PAPI: it starts PAPI on first use and holds the lock.

#include <papi.h>

#include <climits>
#include <cstdlib>
#include <cstring>

#include "papiary/detail/keep_loaded.hpp"
#include "papiary/papi/detail/runtime/machine.hpp"
#include "papiary/papi/detail/runtime/process.hpp"
#include "papiary/papi/detail/runtime/set_number.hpp"
#include "papiary/papi/detail/runtime/site.hpp"
#include "papiary/papi/detail/runtime/thread_registration.hpp"

namespace papiary::detail {

[[noreturn]] inline void fail_ended(const Site& site) {
  site.fail(PapiErrc::not_initialized,
            {"PAPI has been shut down, and is not restarted because that crashes the threads "
             "that used it before. Shut it down after its last use, or not at all"});
}

// Does not start PAPI. A PAPI that refuses to answer before its start is release 6.0.
inline int library_version() noexcept {
  const int version = PAPI_get_opt(PAPI_LIB_VERSION, nullptr);
  return version > 0 ? version : PAPI_VERSION_NUMBER(6, 0, 0, 0);
}

inline void require_matching_version(const Site& site) {
  const int library = library_version();
  if (library >> 16 == PAPI_VERSION >> 16) return;
  site.fail(PapiErrc::version_mismatch,
            {"this program was compiled with the papi.h of PAPI ", PAPI_VERSION_MAJOR(PAPI_VERSION),
             ".", PAPI_VERSION_MINOR(PAPI_VERSION), " but runs with the library of PAPI ",
             PAPI_VERSION_MAJOR(library), ".", PAPI_VERSION_MINOR(library),
             ". Compile it again, or correct LD_LIBRARY_PATH"});
}

// Grows PAPI's table of sets to its final size. Set 0 stays taken: after a shutdown PAPI refuses
// every other number, but crashes on that one. The last set stays too, for `forget_parent`.
inline void reserve_handles() noexcept {
  int made[max_handles / 2 + 1];
  for (int& id : made) {
    id = PAPI_NULL;
    PAPI_create_eventset(&id);
  }
  process().last_set = made[max_handles / 2];
  for (int& id : made) {
    if (id > 0 && id != process().last_set) PAPI_destroy_eventset(&id);
  }
}

// In a forked child a second start drops the parent's sets, which a shutdown would stop. But it
// keeps their events' places in a table that it empties, so a name would count another event. Only
// a shutdown clears those.
inline void forget_parent(const Site& site) {
  int state = 0;
  if (PAPI_state(process().last_set, &state) != PAPI_OK) {
    site.fail(PapiErrc::conflict,
              {"the application has started PAPI again in this forked child, after which PAPI "
               "confuses the parent's events. Let papiary use it first"});
  }
  site.check(PAPI_library_init(PAPI_VER_CURRENT), "PAPI_library_init");
  PAPI_shutdown();
  // The next start would look presets up in this component's table, which has just been freed.
  // That crashes PAPI 7.0 on a Skylake server.
  const int uncore = PAPI_get_component_index("perf_event_uncore");
  const PAPI_component_info_t* const info = PAPI_get_component_info(uncore);
  if (info == nullptr || info->disabled != 0) return;
  PAPI_disable_component(uncore);
  std::strcpy(const_cast<char*>(info->disabled_reason), "PAPI cannot start it in a forked child");
}

inline unsigned long papi_thread_id() {
  const auto id = static_cast<pid_t>(syscall(SYS_gettid));
  process().last_asked.store(id, std::memory_order_relaxed);
  return static_cast<unsigned long>(id);
}

// Voids every number that papiary has from an earlier life of PAPI.
inline void mark_new_life(Process& state) noexcept {
  state.life = state.life % (INT_MAX - 2 * life_step + 1) + life_step;
  state.mark = const_cast<int*>(std::end(PAPI_get_hardware_info()->reserved) - 1);
  *state.mark = state.life;
}

inline void start_papi(const Site& site) {
  require_matching_version(site);
  forget_thread_at_fork();
  Process& state = process();
  const bool forked = state.started_in != 0 && state.started_in != getpid();
  const bool is_first = PAPI_is_initialized() == PAPI_NOT_INITED;
  // A second start could end the application's sets (PAPI_ALLOW_STOLEN).
  if (forked || is_first) {
    // Without descriptors PAPI would start, with its components disabled for good.
    if (lacks_descriptors(4)) fail_no_descriptors(site, "starting PAPI");
    if (PAPI_VERSION >> 16 == 0x0702 && std::getenv("PAPI_USER_EVENTS_FILE") != nullptr) {
      site.fail(PapiErrc::not_supported,
                {"PAPI 7.2 crashes while it reads PAPI_USER_EVENTS_FILE. Unset that variable"});
    }
    if (forked) forget_parent(site);
    site.check(PAPI_library_init(PAPI_VER_CURRENT), "PAPI_library_init");
  }
  state.restarted_by = state.last_asked.exchange(getpid());
  // PAPI_thread_init fails if the application has used several threads already. papiary's own lock
  // then takes the place of PAPI's.
  PAPI_thread_init(papi_thread_id);
  keep_loaded(reinterpret_cast<const void*>(papi_thread_id));
  state.is_only_user = is_first || (forked && state.is_only_user);
  state.started_by = thread_id();
  reserve_handles();
  mark_new_life(state);
  state.multiplex_ready = false;
  state.started_in = getpid();
}

// A shutdown frees what PAPI has for each thread, but only the thread that calls it forgets that.
inline void require_fresh_thread(const Site& site) {
  const int last_used = this_thread().life;
  const bool one_restart = last_used + life_step == process().life;
  if (last_used == 0 || (one_restart && thread_id() == process().restarted_by)) return;
  site.fail(PapiErrc::not_initialized,
            {"PAPI has been shut down and started again by another thread, and would crash on this "
             "one, which has used it before. Count on a new thread, or do not restart PAPI"});
}

// While a Call exists, PAPI is running, knows this thread, and is used by no other Call.
class Call : public Site, public Lock {
 public:
  explicit Call(const Site& site) : Site{site} {
    if (papi_has_ended()) fail_ended(site);
    const Process& state = process();
    if (state.started_in != getpid() || *state.mark != state.life) start_papi(site);
    if (this_thread().life != state.life) require_fresh_thread(site);
    register_thread(site, *this);
    if (this_thread().serial == 0) this_thread().serial = next_serial(*this);
    this_thread().open_handle = 0;
  }

  Call(const char* name, std::source_location where) : Call{Site{name, where}} {}
};

}  // namespace papiary::detail
