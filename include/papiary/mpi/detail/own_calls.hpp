#pragma once

// Keeps papiary's own calls to MPI out of the regions of cluster/mpi_regions.hpp.

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

PAPIARY_DETAIL_SHARED inline constinit thread_local int own_mpi_calls = 0;

// While an object of this class lives, this thread's MPI calls count as papiary's.
class OwnMpiCalls {
 public:
  OwnMpiCalls() noexcept { ++own_mpi_calls; }
  ~OwnMpiCalls() { --own_mpi_calls; }
  OwnMpiCalls(const OwnMpiCalls&) = delete;
  OwnMpiCalls& operator=(const OwnMpiCalls&) = delete;
};

}  // namespace papiary::detail
