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
void profile_job(MPI_Comm comm, const ProfilerOptions& options = {},
                 std::source_location where = std::source_location::current()) noexcept;

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/cluster/profile_job.ipp"
#endif
