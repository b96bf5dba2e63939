#pragma once

/// @file
/// All of papiary but sde.hpp, which needs a library of its own.

#include "papiary/cluster/reduce.hpp"
#include "papiary/mpi.hpp"
#include "papiary/omp.hpp"
#include "papiary/papi.hpp"
#include "papiary/profile.hpp"
