#pragma once

#include "papiary/cluster/sum.hpp"

#include "papiary/cluster/detail/sum_on.hpp"
#include "papiary/mpi/detail/own_calls.hpp"
#include "papiary/mpi/detail/refuse.hpp"
#include "papiary/mpi/errors_return.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE Counts sum(MPI_Comm comm, const Counts& counts, std::source_location where) {
  detail::require_intracommunicator(comm, "sum", where);
  const detail::OwnMpiCalls own_calls;
  const auto guard = collectively(comm, [&] { return MpiErrorsReturn{comm, where}; }, where);
  return detail::sum_on(comm, counts, detail::split_by_node, where);
}

}  // namespace papiary
