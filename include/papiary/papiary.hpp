#pragma once

/// @file
/// All of papiary but the headers that need a library of their own, and cluster/mpi_regions.hpp.

#include "papiary/annotate.hpp"
#include "papiary/cluster/profile_job.hpp"
#include "papiary/cluster/reduce.hpp"
#include "papiary/cluster/sum.hpp"
#include "papiary/mpi.hpp"
#include "papiary/omp.hpp"
#include "papiary/papi.hpp"
#include "papiary/profile.hpp"
