#pragma once

#include "papiary/cluster/reduce.hpp"

#include "papiary/cluster/detail/reduce_on.hpp"
#include "papiary/mpi/detail/own_calls.hpp"
#include "papiary/mpi/detail/refuse.hpp"
#include "papiary/mpi/errors_return.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE Report reduce(const Report& local, MPI_Comm comm,
                                    std::source_location where) {
  detail::require_intracommunicator(comm, "reduce", where);
  const detail::OwnMpiCalls own_calls;
  MPI_Comm own = MPI_COMM_NULL;
  {
    // The duplicate inherits this error handler, and keeps it.
    const auto guard = collectively(comm, [&] { return MpiErrorsReturn{comm, where}; }, where);
    collectively(
        comm, [&] { check_mpi(MPI_Comm_dup(comm, &own), "reduce: MPI_Comm_dup", where); }, where);
  }
  Report all;
  detail::use_and_free(own,
                       [&] { all = detail::reduce_on(own, local, detail::split_by_node, where); });
  return all;
}

}  // namespace papiary
