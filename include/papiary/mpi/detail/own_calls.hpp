#pragma once

// Keeps papiary's own calls to MPI out of the regions of cluster/mpi_regions.hpp.

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

PAPIARY_DETAIL_SHARED inline constinit thread_local int own_mpi_calls = 0;

// While one lives, this thread's calls are papiary's.
class OwnMpiCalls {
 public:
  OwnMpiCalls() noexcept { ++own_mpi_calls; }
  ~OwnMpiCalls() { --own_mpi_calls; }
  OwnMpiCalls(const OwnMpiCalls&) = delete;
  OwnMpiCalls& operator=(const OwnMpiCalls&) = delete;
};

}  // namespace papiary::detail
