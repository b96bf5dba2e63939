#pragma once

// What papiary keeps of PAPI for each process and thread.

#include <papi.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>

#include "papiary/detail/process_wide.hpp"
#include "papiary/papi/detail/runtime/lock.hpp"

namespace papiary::detail {

// PAPI reads its table of sets without a lock, so the table must never grow while threads count.
inline constexpr int max_handles = 4096;

// The `Scope` of all state that is about PAPI. A library may hide a static PAPI of its own.
inline const void* this_papi() noexcept { return PAPI_get_component_info(0); }

class ThreadSets;

struct Process {
  pthread_once_t fork_hook = PTHREAD_ONCE_INIT;
  pid_t started_in = 0;  // The process in which PAPI was started; after a fork, the parent.
  int last_set = 0;      // An empty set, kept to detect a second start of PAPI in a forked child.
  int life = 0;          // The mark of set_number.hpp that was given last.
  int* mark = nullptr;   // Where PAPI holds that mark until it is shut down.
  // The thread whose id PAPI has asked for last, as it does when it is shut down. If the
  // application has given PAPI its own function for ids, this stays the main thread.
  std::atomic<pid_t> last_asked{0};
  pid_t restarted_by = 0;
  pid_t started_by = 0;       // The thread that has made the sets of `reserve_handles`.
  bool is_only_user = false;  // papiary has started PAPI, and has seen nobody else use it.
  long long threads_ended = 0;
  bool ended = false;
  bool multiplex_ready = false;
  // To be restored once no set uses the timer, if `ns` is not 0.
  PAPI_itimer_option_t owed_timer{};
  std::uint32_t serial = 0;
};

struct ThisThread {
  std::uint64_t serial = 0;  // Unlike the id, never given to a later thread.
  int life = 0;              // The life of PAPI in which this thread has used it.
  // The serial of the handle that PAPI has used last on this thread, or 0. PAPI_start opens any
  // other handle's events again, which needs the lock.
  std::uint64_t open_handle = 0;
  ThreadSets* sets = nullptr;
  int rounds_ended = 0;  // How often its end has called `unregister_thread`.
};

inline Process& process() noexcept { return process_wide<Process>("process", this_papi); }
inline ThisThread& this_thread() noexcept { return thread_wide<ThisThread>("thread", this_papi); }

// A forked child has none of what PAPI knew of the thread that forked.
inline void forget_thread_at_fork() noexcept {
  this_thread();  // So that the handler has nothing left to look up.
  pthread_once(&process().fork_hook,
               [] { pthread_atfork(nullptr, nullptr, [] { this_thread() = {}; }); });
}

// Whether PAPI, once started, has been shut down by anybody. Call it with the lock held.
inline bool papi_has_ended() noexcept {
  if (process().started_in != 0 && PAPI_is_initialized() == PAPI_NOT_INITED) process().ended = true;
  return process().ended;
}

// A number that no other call returns.
inline std::uint64_t next_serial(const Lock& /*held*/) noexcept { return ++process().serial; }

}  // namespace papiary::detail
