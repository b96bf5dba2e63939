#pragma once

// How the recorder of `papiary run` keeps a program from starting a second profiler of its process.

#include <atomic>

#include "papiary/detail/process_wide.hpp"

namespace papiary::detail {

struct WatcherHook {
  // Returns whether the watcher is there. A process may have outlived it.
  std::atomic<bool (*)() noexcept> attach{nullptr};
};

inline WatcherHook& watcher_hook() noexcept {
  return process_wide<WatcherHook>("watcher hook", any_heap);
}

inline bool is_watched() noexcept {
  const auto attach = watcher_hook().attach.load();
  return attach != nullptr && attach();
}

}  // namespace papiary::detail
