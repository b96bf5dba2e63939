#pragma once

/// @file
/// As compiled.hpp, for papi.hpp and profile.hpp alone. It needs no MPI.

#ifndef PAPIARY_COMPILED
#error "papiary/compiled_papi.hpp is for the compiled mode: compile with -DPAPIARY_COMPILED"
#endif

#include "papiary/detail/units/papi_library.ipp"
#include "papiary/detail/units/papi_profiler.ipp"
#include "papiary/detail/units/papi_reports.ipp"
#include "papiary/detail/units/papi_sets.ipp"
