#pragma once

/// @file
/// The counts of all ranks, added up.

#include <mpi.h>

#include <source_location>

#include "papiary/papi/counts.hpp"

namespace papiary {

/// Adds the ranks' counts, event by event, and gives every rank the result. An event of the node
/// counts once for each node, and a level gives its highest value.
///
/// It is collective. If the ranks' events or their order differ, all throw `CollectiveError`; empty
/// counts differ from any others. It throws `MpiError` for a null communicator, an
/// intercommunicator, and when MPI is not running.
[[nodiscard]] Counts sum(MPI_Comm comm, const Counts& counts,
                         std::source_location where = std::source_location::current());

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/cluster/sum.ipp"
#endif
