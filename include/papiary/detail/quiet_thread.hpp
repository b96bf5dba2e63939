#pragma once

// papiary's own threads. They are bare pthreads, since <thread> and <condition_variable> are slow
// to compile.

#include <pthread.h>
#include <semaphore.h>

#include <cerrno>
#include <csignal>
#include <ctime>

#include "papiary/detail/clock.hpp"

namespace papiary::detail {

// Starts a thread that takes none of the program's signals. Returns 0 or an errno.
inline int start_quiet_thread(pthread_t& thread, void* (*run)(void*), void* argument) noexcept {
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  const int error = pthread_create(&thread, nullptr, run, argument);
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  return error;
}

inline timespec as_timespec(long long nanoseconds) noexcept {
  return {nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
}

// Returns false if nobody has posted within the time.
inline bool wait_for_post(sem_t& semaphore, long long nanoseconds) noexcept {
  const timespec due = as_timespec(nanoseconds_of(CLOCK_REALTIME) + nanoseconds);
  while (sem_timedwait(&semaphore, &due) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

}  // namespace papiary::detail
