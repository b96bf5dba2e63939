#pragma once

// This process's rank for a message, also where MPI cannot be asked: on a thread that may not call
// MPI, and after MPI_Finalize.

#include <atomic>

#include "papiary/detail/launcher.hpp"
#include "papiary/detail/process_wide.hpp"
#include "papiary/mpi/detail/runtime.hpp"

namespace papiary::detail {

struct KnownRank {
  std::atomic<int> rank{-1};
};

/// What MPI says now or has said to an earlier call, or else what the launcher says. Negative if
/// nobody knows.
inline int known_rank() noexcept {
  std::atomic<int>& known = process_wide<KnownRank>("known rank").rank;
  if (known < 0 && this_thread_may_call_mpi()) known = world_rank();
  if (known >= 0) return known;
  const JobRank launched = rank_in_environment();
  return launched.is_alone() ? -1 : launched.rank;
}

}  // namespace papiary::detail
