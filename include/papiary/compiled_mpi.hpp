#pragma once

/// @file
/// As compiled.hpp, for mpi.hpp alone. It needs no PAPI.

#ifndef PAPIARY_COMPILED
#error "papiary/compiled_mpi.hpp is for the compiled mode: compile with -DPAPIARY_COMPILED"
#endif

#include "papiary/detail/units/mpi_errors.ipp"
