#pragma once

/// @file
/// Profiling a whole program, with one line in `main`.

#include <source_location>

#include "papiary/annotate.hpp"
#include "papiary/profile/profiler_options.hpp"

namespace papiary {

/// Makes the process's profiler, as `Profiler::from_environment` does, and reports at exit to where
/// PAPIARY_REPORT says. The regions of annotate.hpp go to it, and the calling thread's time outside
/// all of them is a row of its own.
///
/// It never throws: what fails is a message on stderr. A second call does nothing, nor does a call
/// under `papiary run`. A forked child writes no report.
///
/// Regions that the calling thread still has open count up to the report. If another thread ends
/// the program, they are listed as still open. `_exit` leaves no report. It calls no MPI, and takes
/// its rank from the variables of Open MPI, Hydra, Slurm, Flux, PALS or PMIx.
///
/// If the program closes the counters' descriptors, the report lacks the events and says why. They
/// are numbered from 256 up, or from half the process's limit if that is lower. A program that
/// closes them and then has so many files open would have one of its files read.
///
/// Where PAPIARY_REPORT names a file, a thread saves a partial report on SIGTERM, and calls no MPI.
/// With PAPIARY_SAVE_ON_SIGTERM=0 and no PAPIARY_SAVE_EVERY, the thread starts only for a save. A
/// handler that the program has installed before is called after the save, or after 1.5 s. A later
/// one replaces papiary's, and an ignored SIGTERM stays ignored. A save that is stuck holds the
/// process up for 10 s at most. Nothing is saved once the calling thread has ended.
void profile_program(const ProfilerOptions& options = {},
                     std::source_location where = std::source_location::current()) noexcept;

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/profile/profile_program.ipp"
#endif
