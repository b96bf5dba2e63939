#pragma once

/// @file
/// One report from those of all ranks.

#include <mpi.h>

#include <algorithm>
#include <source_location>

#include "papiary/cluster/detail/tree.hpp"
#include "papiary/mpi/errors_return.hpp"
#include "papiary/profile/report.hpp"

namespace papiary {
namespace detail {

// Frees `comm` after `use`. That is collective, and safe here because all ranks throw or none.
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

// `split` makes the communicator of this rank's node.
inline Report reduce_on(MPI_Comm comm, const Report& local, int (*split)(MPI_Comm, MPI_Comm*),
                        std::source_location where) {
  const Reduction reduction{comm, where};
  Report report = reduction.together([&] {
    if (local.over() == StatisticsOver::ranks) {
      check_mpi(MPI_ERR_ARG, "reduce: the report has been reduced already", where);
    }
    return as_rank(local, reduction.rank_in(comm));
  });
  // Splitting is slow on many ranks, so it is done only when it matters.
  const auto of_node = [](const Metric& metric) { return metric.scope == EventScope::node; };
  if (reduction.maximum(std::ranges::any_of(local.metrics(), of_node) ? 1 : 0) != 0) {
    MPI_Comm node = MPI_COMM_NULL;
    reduction.together(
        [&] { check_mpi(split(comm, &node), "reduce: MPI_Comm_split_type", where); });
    use_and_free(node, [&] { reduction.gather(report, node); });
    reduction.together([&] { report = once_for_node(report); });
  }
  reduction.gather(report, comm);
  reduction.broadcast(report);
  return report;
}

}  // namespace detail

/// Merges the ranks' reports by region path and event name, and gives every rank the result. Ranks
/// may have other regions, other events or an empty `Report`. A rank's count is the sum over its
/// threads, and its time their maximum; an event of the node counts once for each node.
///
/// It is collective, and talks on a duplicate of `comm`. If any rank fails, as with a report that
/// has been reduced before or a send or receive that returns an error, all throw `CollectiveError`.
/// MPI gives no way back from a collective call that fails on some ranks only. It throws `MpiError`
/// for a null communicator, an intercommunicator, and when MPI is not running.
[[nodiscard]] inline Report reduce(const Report& local, MPI_Comm comm,
                                   std::source_location where = std::source_location::current()) {
  detail::require_intracommunicator(comm, "reduce", where);
  const detail::OwnMpiCalls own_calls;
  MPI_Comm own = MPI_COMM_NULL;
  {
    // The duplicate inherits this, and keeps it.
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
