#pragma once

// The steps of `reduce`, on a communicator that is the reduction's own.

#include "papiary/cluster/detail/communicators.hpp"
#include "papiary/cluster/detail/tree.hpp"

namespace papiary::detail {

// `split` makes the communicator of this rank's node.
inline Report reduce_on(MPI_Comm comm, const Report& local, int (*split)(MPI_Comm, MPI_Comm*),
                        std::source_location where) {
  const Reduction reduction{comm, where};
  Report report = reduction.together([&] {
    if (local.over() == StatisticsOver::ranks) {
      check_mpi(MPI_ERR_ARG, "reduce: the report has been reduced already", where);
    }
    return as_rank({"reduce", where}, local, reduction.rank_in(comm));
  });
  // Splitting is slow on many ranks, so only events of the node cause a split.
  if (reduction.maximum(has_node_events(local) ? 1 : 0) != 0) {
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

}  // namespace papiary::detail
