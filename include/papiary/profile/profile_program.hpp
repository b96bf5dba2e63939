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
void profile_program(const ProfilerOptions& options = {},
                     std::source_location where = std::source_location::current()) noexcept;

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/profile/profile_program.ipp"
#endif
