#pragma once

/// @file
/// As compiled.hpp, for papi.hpp and profile.hpp alone. It needs no MPI.

#ifndef PAPIARY_COMPILED
#error "papiary/compiled_papi.hpp is for the compiled mode: compile with -DPAPIARY_COMPILED"
#endif

#include "papiary/compiled_sets.hpp"
#include "papiary/detail/units/profile_events.ipp"
#include "papiary/detail/units/profile_recording.ipp"
#include "papiary/detail/units/profile_reports.ipp"
