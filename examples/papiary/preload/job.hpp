#pragma once

// The core's way into the library of wrappers. The two have a C++ run time each, so only plain data
// passes between them.

// Collective, directly after MPI_Init. It has MPI_Finalize reduce the ranks' reports. `watcher` and
// `settle` are as in core.hpp.
extern "C" void papiary_join_job(const char* watcher, bool (*settle)() noexcept) noexcept;
