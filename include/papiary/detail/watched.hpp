#pragma once

// How the recorder of `papiary run` keeps a program from starting a second profiler of its process.

#include <atomic>

#include "papiary/detail/process_wide.hpp"

namespace papiary::detail {

inline std::atomic<bool>& is_watched() noexcept {
  struct Watched {
    std::atomic<bool> flag{false};
  };
  return process_wide<Watched>("watched", any_heap).flag;
}

}  // namespace papiary::detail
