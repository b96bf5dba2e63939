#pragma once

// Profilers that count events, as one file of the compiled library.

#include "papiary/profile/profile_program.ipp"
#include "papiary/profile/profiler_events.ipp"
