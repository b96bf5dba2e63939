#pragma once

// What papiary keeps for each process and thread. All of it is constant-initialised and never
// destroyed, so that sets may live in static storage.

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

// PAPI reads its table of sets without a lock, so the table must never grow while threads count.
inline constexpr int max_handles = 4096;

// An id that no thread has, not even one whose `this_thread.id` is still 0.
inline constexpr pid_t no_thread = -1;

class ThreadOwners;

struct Process {
  pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  pthread_once_t fork_hooks = PTHREAD_ONCE_INIT;
  pid_t started_in = 0;  // The process in which PAPI was started; after a fork, the parent.
  int marker_set = 0;    // An empty set of ours. If PAPI does not know it, PAPI has been restarted.
  bool ended = false;
  bool multiplex_ready = false;
  std::uint32_t serial = 0;
};

struct ThisThread {
  pid_t id = 0;              // The kernel's, which every copy of these headers agrees on.
  std::uint64_t serial = 0;  // Unlike the id, never given to a later thread.
  // The serial of the handle that PAPI has used last on this thread, or 0. PAPI_start opens any
  // other handle's events again, which needs the lock.
  std::uint64_t warm_handle = 0;
  ThreadOwners* owners = nullptr;
};

PAPIARY_DETAIL_SHARED inline constinit Process process;
PAPIARY_DETAIL_SHARED inline constinit thread_local ThisThread this_thread;

inline void hook_fork() noexcept {
  pthread_atfork([] { pthread_mutex_lock(&process.mutex); },
                 [] { pthread_mutex_unlock(&process.mutex); },
                 [] {
                   // The mutex belongs to the parent's thread, so the child cannot unlock it.
                   process.mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
                   this_thread = {};
                 });
}

inline pid_t thread_id() noexcept {
  if (this_thread.id == 0) {
    pthread_once(&process.fork_hooks, hook_fork);
    this_thread.id = static_cast<pid_t>(syscall(SYS_gettid));
  }
  return this_thread.id;
}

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
    pthread_mutex_lock(&process.mutex);
  }
  ~Lock() { pthread_mutex_unlock(&process.mutex); }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;

 private:
  NoCancellation whole_;
};

// A number that no other call returns, in this copy of the headers or on another thread.
inline std::uint64_t next_serial(const Lock& /*held*/) noexcept {
  return std::uint64_t{++process.serial} << 32U | static_cast<std::uint32_t>(this_thread.id);
}

}  // namespace papiary::detail
