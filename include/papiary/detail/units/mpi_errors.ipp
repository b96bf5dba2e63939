#pragma once

// The bodies of papiary/mpi/, as one translation unit of the compiled library.

#include "papiary/mpi/abort_job.ipp"
#include "papiary/mpi/check.ipp"
#include "papiary/mpi/collective_error.ipp"
#include "papiary/mpi/collectively.ipp"
#include "papiary/mpi/deferred_failure.ipp"
#include "papiary/mpi/error.ipp"
#include "papiary/mpi/error_code.ipp"
#include "papiary/mpi/error_registry.ipp"
#include "papiary/mpi/errors_return.ipp"
