#pragma once

/// @file
/// As compiled.hpp, for papi.hpp alone. It needs no MPI.

#ifndef PAPIARY_COMPILED
#error "papiary/compiled_sets.hpp is for the compiled mode: compile with -DPAPIARY_COMPILED"
#endif

#include "papiary/detail/units/papi_errors.ipp"
#include "papiary/detail/units/papi_library.ipp"
#include "papiary/detail/units/papi_sets.ipp"
