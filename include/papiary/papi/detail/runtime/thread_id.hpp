#pragma once

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

// An id that no thread has. Nor is it the 0 of a thread whose id is not known yet.
inline constexpr pid_t no_thread = -1;

// The kernel's id of this thread, or 0 until `thread_id` has been called in this module. Short cuts
// compare with it, and take the long way if it differs.
PAPIARY_DETAIL_CACHE inline constinit thread_local pid_t known_thread_id = 0;
PAPIARY_DETAIL_CACHE inline constinit pthread_once_t thread_id_hook = PTHREAD_ONCE_INIT;

inline pid_t thread_id() noexcept {
  if (known_thread_id == 0) {
    pthread_once(&thread_id_hook,
                 [] { pthread_atfork(nullptr, nullptr, [] { known_thread_id = 0; }); });
    known_thread_id = static_cast<pid_t>(syscall(SYS_gettid));
  }
  return known_thread_id;
}

}  // namespace papiary::detail
