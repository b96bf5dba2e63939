#pragma once

/// @file
/// MPI's errors as exceptions, error classes of your own, and failures that every rank sees.

#include "papiary/mpi/abort_job.hpp"
#include "papiary/mpi/check.hpp"
#include "papiary/mpi/collective_error.hpp"
#include "papiary/mpi/collectively.hpp"
#include "papiary/mpi/deferred_failure.hpp"
#include "papiary/mpi/error.hpp"
#include "papiary/mpi/error_code.hpp"
#include "papiary/mpi/error_registry.hpp"
#include "papiary/mpi/errors_return.hpp"
#include "papiary/mpi/exception_types.hpp"
