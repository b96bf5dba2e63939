#pragma once

/// @file
/// Profiling a whole program, with one line in `main`.

#include <source_location>
#include <utility>

#include "papiary/profile/detail/running/whole_run.hpp"
#include "papiary/profile/profiler_options.hpp"

namespace papiary {

/// Makes the process's profiler, as `Profiler::from_environment` does, and reports at exit to where
/// PAPIARY_REPORT says. The regions of annotate.hpp go to it, and the calling thread's time outside
/// all of them is a row of its own.
///
/// It never throws: what fails is a message on stderr. A second call does nothing, and a forked
/// child writes no report.
inline void profile_program(const ProfilerOptions& options = {},
                            std::source_location where = std::source_location::current()) noexcept {
  detail::survive("the program is not profiled", [&] {
    const detail::Lock lock;
    if (detail::whole_run != nullptr) return;
    auto destinations = detail::Destinations::from_environment();
    if (!destinations.off())
      detail::start_whole_run(lock, std::move(destinations), options, true, where);
  });
}

}  // namespace papiary
