#pragma once

/// @file
/// Profiling a whole MPI job, with one line in `main`.

#include <mpi.h>

#include <source_location>

#include "papiary/annotate.hpp"
#include "papiary/profile/profiler_options.hpp"

namespace papiary {

/// As `profile_program`, on every rank of `comm`; call it after MPI_Init. The reports are reduced
/// in MPI_Finalize, and rank 0 writes the result to where its PAPIARY_REPORT says. After
/// `profile_program`, it takes that profiler over.
///
/// It is collective, and never throws: what fails is a message on stderr. A second call does
/// nothing, nor does a call under `papiary run`.
///
/// Only the first rank of each node opens the events of the node, but a rank opens its own if its
/// PAPI_EVENTS differs from rank 0's, or if it has called `profile_program`. A region has those
/// events for that rank's visits, and is marked as partial if it may lack some nodes. A rate such
/// as "watts" is missing if the ranks' times in the region differ by over 5%, unless the job has
/// one node and the counting rank was the slowest.
///
/// In a job of several ranks, one that saves a partial report on SIGTERM dies half a second later,
/// so that the launcher does not kill slower ranks too early. The program's own handler is not held
/// back for that time, so one that ends the job at once may cost those ranks their reports.
void profile_job(MPI_Comm comm, const ProfilerOptions& options = {},
                 std::source_location where = std::source_location::current()) noexcept;

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/cluster/profile_job.ipp"
#endif
