#pragma once

// PAPI keeps some memory for each thread until the thread unregisters. Doing that at a thread's end
// has two dangers. It frees all sets that were made on the thread, and PAPI does not tell where a
// set was made. And it crashes if the application calls PAPI_shutdown meanwhile, as it may while
// OpenMP ends spare threads. So threads unregister only while papiary is PAPI's one known user.

#include <papi.h>

#include <cstddef>

#include "papiary/papi/detail/runtime/own_sets.hpp"
#include "papiary/papi/detail/runtime/site.hpp"
#include "papiary/papi/detail/runtime/thread_end.hpp"

namespace papiary::detail {

// So many threads end without a call of PAPI. Most programs never have more, and so run no risk.
inline constexpr int threads_left_registered = 256;

// Whether the application has a set, or has stored a pointer for this thread.
inline bool application_uses_papi(const Lock& /*held*/) noexcept {
  for (int tag = 0; tag < PAPI_NUM_TLS; ++tag) {
    void* pointer = nullptr;
    if (PAPI_get_thr_specific(tag, &pointer) != PAPI_OK || pointer != nullptr) return true;
  }
  for (int id = 0, state = 0; id < max_handles; ++id) {
    if (own_sets()[static_cast<std::size_t>(id)] != nullptr || PAPI_state(id, &state) != PAPI_OK) {
      continue;
    }
    const bool reserved = id == 0 || id == process().last_set;  // See reserve_handles.
    if (!reserved || PAPI_num_events(id) > 0) return true;
  }
  return false;
}

inline void unregister_thread() noexcept {
  // The thread's profilers and running sets end in the two rounds before.
  ThisThread& thread = this_thread();
  if (++thread.rounds_ended < 3) return call_at_thread_end<unregister_thread>();
  const Lock lock;
  Process& state = process();
  if (!state.is_only_user || ++state.threads_ended <= threads_left_registered) return;
  const bool same_papi = !papi_has_ended() && thread.life == *state.mark;
  if (!same_papi || thread.sets != nullptr || thread_id() == state.started_by) return;
  if (application_uses_papi(lock)) {
    state.is_only_user = false;
    return;
  }
  for (const OwnSet* const own : own_sets()) {
    if (own != nullptr && own->needs_this_thread()) return;
  }
  for (OwnSet* const own : own_sets()) {
    if (own != nullptr && own->was_made_here()) own->close(lock);
  }
  PAPI_unregister_thread();
}

// Name look-ups crash on a thread that PAPI has not seen.
inline void register_thread(const Site& site, const Lock& /*held*/) {
  const bool is_new = this_thread().life != process().life;
  if (is_new && process().is_only_user) call_at_thread_end<unregister_thread>();
  this_thread().life = process().life;
  site.check(PAPI_register_thread(), "PAPI_register_thread");
}

}  // namespace papiary::detail
