#pragma once

// Communicators that live for one call of `reduce` or `sum`.

#include <mpi.h>

#include "papiary/mpi/collective_error.hpp"

namespace papiary::detail {

// Frees `comm` after `use`. Freeing is collective, and safe here because all ranks throw or none.
template <class Use>
void use_and_free(MPI_Comm comm, Use use) {
  try {
    use();
  } catch (const CollectiveError&) {
    MPI_Comm_free(&comm);
    throw;
  }
  MPI_Comm_free(&comm);
}

inline int split_by_node(MPI_Comm comm, MPI_Comm* node) {
  return MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, node);
}

}  // namespace papiary::detail
