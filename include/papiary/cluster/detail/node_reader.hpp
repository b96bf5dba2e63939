#pragma once

// Which rank counts the events of its node. A memory controller has four counters, so a node's
// ranks cannot each open their own.

#include <mpi.h>

#include <cstdlib>
#include <source_location>
#include <string_view>

#include "papiary/mpi/check.hpp"
#include "papiary/mpi/detail/channel.hpp"
#include "papiary/papi/name.hpp"

namespace papiary::detail {

// Collective. The ranks that have rank 0's PAPI_EVENTS leave it to the first of them on each node.
inline bool another_rank_reads_for_node(MPI_Comm comm, std::source_location where) {
  const std::string_view events = Name{std::getenv("PAPI_EVENTS")}.text();
  // A hash needs no memory, for lack of which a rank could miss the split.
  const unsigned long long mine = events.empty() ? 0 : std::hash<std::string_view>{}(events);
  unsigned long long common = mine;
  Channel{comm, where}.broadcast_value(common, 0);
  // Splitting is slow on many ranks, and the default events are all the threads' own.
  if (common == 0) return false;
  const int order = mine == common ? 0 : 1;
  MPI_Comm node = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, order, MPI_INFO_NULL, &node),
            "MPI_Comm_split_type", where);
  int rank = 0;
  MPI_Comm_rank(node, &rank);
  MPI_Comm_free(&node);
  return mine == common && rank != 0;
}

}  // namespace papiary::detail
