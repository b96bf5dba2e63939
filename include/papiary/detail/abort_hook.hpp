#pragma once

// How mpi/, which knows no profiler, lets one save its report before the job is ended.

#include <atomic>

#include "papiary/detail/process_wide.hpp"

namespace papiary::detail {

struct AbortHook {
  std::atomic<void (*)(const char* reason) noexcept> save{nullptr};
};

inline AbortHook& abort_hook() noexcept { return process_wide<AbortHook>("abort hook", any_heap); }

inline void save_before_abort(const char* reason) noexcept {
  if (const auto save = abort_hook().save.load()) save(reason);
}

}  // namespace papiary::detail
