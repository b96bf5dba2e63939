#pragma once

/// @file
/// The library's bodies, for a program that defines `PAPIARY_COMPILED` and is built without
/// papiary's CMake targets. Include it in exactly one file of the program.

#ifndef PAPIARY_COMPILED
#error "papiary/compiled.hpp is for the compiled mode: compile with -DPAPIARY_COMPILED"
#endif

#include "papiary/compiled_mpi.hpp"
#include "papiary/compiled_papi.hpp"
#include "papiary/detail/units/cluster_job.ipp"
#include "papiary/detail/units/cluster_reduce.ipp"
