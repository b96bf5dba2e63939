#pragma once

// Keeps papiary's own calls to MPI out of the regions of cluster/mpi_regions.hpp.

#include "papiary/detail/process_wide.hpp"

namespace papiary::detail {

struct OwnCallDepth {
  int depth = 0;
};

inline int& own_mpi_calls() noexcept { return thread_wide<OwnCallDepth>("own MPI calls").depth; }

// While an object of this class lives, this thread's MPI calls count as papiary's.
class OwnMpiCalls {
 public:
  OwnMpiCalls() noexcept { ++own_mpi_calls(); }
  ~OwnMpiCalls() { --own_mpi_calls(); }
  OwnMpiCalls(const OwnMpiCalls&) = delete;
  OwnMpiCalls& operator=(const OwnMpiCalls&) = delete;
};

}  // namespace papiary::detail
