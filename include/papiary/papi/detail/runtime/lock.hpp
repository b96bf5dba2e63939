#pragma once

// The process's one lock. It calls nothing of PAPI's, since a profiler of time alone takes it too.

#include <pthread.h>

#include "papiary/detail/process_wide.hpp"
#include "papiary/papi/detail/runtime/thread_id.hpp"

namespace papiary::detail {

// Defers pthread_cancel. PAPI's system calls are cancellation points, and a thread that is
// cancelled inside a noexcept function aborts the process.
class NoCancellation {
 public:
  NoCancellation() noexcept { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
  ~NoCancellation() { pthread_setcancelstate(before_, nullptr); }
  NoCancellation(const NoCancellation&) = delete;
  NoCancellation& operator=(const NoCancellation&) = delete;

 private:
  int before_ = 0;
};

// Serialises everything but reading, and starting and stopping what is open already. PAPI's own
// locks leave its start, its name tables and its enumeration cursor unguarded.
class Lock {
 public:
  Lock() noexcept {
    thread_id();
    pthread_once(&shared().fork_hooks, hook_fork);
    pthread_mutex_lock(&shared().mutex);
  }
  ~Lock() { pthread_mutex_unlock(&shared().mutex); }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

 private:
  struct Shared {
    pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    pthread_once_t fork_hooks = PTHREAD_ONCE_INIT;
  };

  static Shared& shared() noexcept { return process_wide<Shared>("lock"); }

  static void hook_fork() noexcept {
    pthread_atfork([] { pthread_mutex_lock(&shared().mutex); },
                   [] { pthread_mutex_unlock(&shared().mutex); },
                   // The mutex belongs to the parent's thread, so the child cannot unlock it.
                   [] { shared().mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP; });
  }

  NoCancellation whole_;
};

}  // namespace papiary::detail
