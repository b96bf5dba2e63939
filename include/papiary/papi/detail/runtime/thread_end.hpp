#pragma once

// Work for the end of a thread. A thread_local's destructor would not do: those of the program may
// run later, and still count. The main thread gets no call, so that statics can go on counting.

#include <pthread.h>

#include <new>

#include "papiary/detail/keep_loaded.hpp"

namespace papiary::detail {

// Has `Function` called after the thread's thread_locals have been destroyed. If it is asked for
// again from there, it runs once more, after all that was asked for earlier.
template <void (*Function)() noexcept>
void call_at_thread_end() {
  static constexpr void (*destructor)(void*) = [](void* /*value*/) { Function(); };
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    if (pthread_key_create(&made, destructor) != 0) throw std::bad_alloc{};
    keep_loaded(reinterpret_cast<const void*>(destructor));
    return made;
  }();
  if (pthread_setspecific(key, &key) != 0) throw std::bad_alloc{};
}

}  // namespace papiary::detail
