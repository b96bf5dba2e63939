#pragma once

/// @file
/// One report from those of all ranks.

#include <mpi.h>

#include <source_location>

#include "papiary/profile/report.hpp"

namespace papiary {

/// Merges the ranks' reports by region path and event name, and gives every rank the result. Ranks
/// may have other regions, other events or an empty `Report`. A rank's count is the sum over its
/// threads, and its time their maximum; an event of the node counts once for each node.
///
/// It is collective, and talks on a private communicator. If any rank fails, as with a report that
/// has been reduced before or a send or receive that returns an error, all throw `CollectiveError`.
/// MPI gives no way back from a collective call that fails on some ranks only, so that ends the
/// job, with the cause. It throws `MpiError` for a null communicator, an intercommunicator, and
/// when MPI is not running.
///
/// Among a node's ranks, an event of the node has the largest value, or the mean if it is
/// instantaneous. Any other instantaneous event is the mean over a rank's threads. An event that
/// ranks counted with different options gets a column for each. Equal problems become one entry.
/// Where facts or labels differ, the lowest rank's stays as a rule. But "program" names all
/// programs, "threads" is the largest, and the file and functions of a wait are those of the rank
/// that waited longest. A report with derived metrics is refused.
[[nodiscard]] Report reduce(const Report& local, MPI_Comm comm,
                            std::source_location where = std::source_location::current());

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/cluster/reduce.ipp"
#endif
