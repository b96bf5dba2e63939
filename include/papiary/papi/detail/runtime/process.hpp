#pragma once

// What papiary keeps for each process and thread. All of it is constant-initialised and never
// destroyed, so that sets may live in static storage.

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdint>

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

struct EventRecord;
struct Handle;
struct SavedListing;

// PAPI reads its table of sets without a lock, so the table must never grow while threads count.
inline constexpr int max_handles = 4096;

struct Process {
  pthread_mutex_t mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  pthread_once_t fork_hooks = PTHREAD_ONCE_INIT;
  pid_t started_in = 0;  // The process in which PAPI was started; after a fork, the parent.
  int witness = 0;       // An empty set, whose number is unknown to a PAPI that has started again.
  bool ended = false;
  bool multiplex_ready = false;
  std::uint32_t serial = 0;
  int highest_handle = 0;
  EventRecord* events = nullptr;
  SavedListing* listings = nullptr;
};

struct ThisThread {
  pid_t id = 0;             // The kernel's, which every copy of these headers agrees on.
  std::uint64_t token = 0;  // Unlike the id, never given to a later thread.
  std::uint64_t ready = 0;  // The stamp of the handle that may start without further checks.
};

PAPIARY_DETAIL_SHARED inline constinit Process process;
PAPIARY_DETAIL_SHARED inline constinit thread_local ThisThread this_thread;

// The live handles, by PAPI's number for them.
PAPIARY_DETAIL_SHARED inline constinit Handle* handles[max_handles] = {};

inline void hook_fork() noexcept {
  pthread_atfork([] { pthread_mutex_lock(&process.mutex); },
                 [] { pthread_mutex_unlock(&process.mutex); },
                 [] {
                   // The mutex belongs to the parent's thread, so the child cannot unlock it.
                   process.mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
                   this_thread = {};
                   for (Handle*& handle : handles) handle = nullptr;
                 });
}

[[gnu::noinline]] inline pid_t thread_id() noexcept {
  if (this_thread.id == 0) {
    pthread_once(&process.fork_hooks, hook_fork);
    this_thread.id = static_cast<pid_t>(syscall(SYS_gettid));
  }
  return this_thread.id;
}

inline bool thread_is_alive(pid_t id) noexcept { return syscall(SYS_tgkill, getpid(), id, 0) == 0; }

// Serialises everything but starting, reading and stopping. PAPI's own locks leave its start, its
// name tables and its enumeration cursor unguarded.
class Lock {
 public:
  Lock() noexcept {
    thread_id();
    pthread_mutex_lock(&process.mutex);
  }
  ~Lock() { pthread_mutex_unlock(&process.mutex); }
  Lock(const Lock&) = delete;
  Lock& operator=(const Lock&) = delete;
};

// A number that no other call returns, in this copy of the headers or on another thread.
inline std::uint64_t unique_number(const Lock& /*held*/) noexcept {
  return std::uint64_t{++process.serial} << 32U | static_cast<std::uint32_t>(this_thread.id);
}

// A word that one thread writes while others look, and that orders nothing else.
template <class T>
class Shared {
 public:
  constexpr explicit Shared(T value) noexcept : value_{value} {}
  [[nodiscard]] T get() const noexcept { return __atomic_load_n(&value_, __ATOMIC_RELAXED); }
  void set(T value) noexcept { __atomic_store_n(&value_, value, __ATOMIC_RELAXED); }

 private:
  T value_;
};

}  // namespace papiary::detail
