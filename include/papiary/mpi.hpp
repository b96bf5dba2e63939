#pragma once

/// @file
/// MPI's errors as exceptions, error classes of your own, and failures that every rank sees.
///
/// Use this layer only on a thread that may call MPI at that moment; `DeferredFailure::attempt` and
/// `MpiErrorRegistry::last_error_message` work on any. The layer builds with `-fno-rtti`.
///
/// In a program that uses a session and never calls `MPI_Init`:
/// - `check_mpi`, `collectively` and a guard on a session's communicator work. Free the
///   communicator or end the guard before `MPI_Session_finalize`.
/// - Registering and `MpiErrorsReturn guard{}` throw, and `to_code` gives `MPI_ERR_OTHER` for a
///   `PapiError`.
/// - `abort_job` prints no rank, and ends only its own process.
///
/// Intel MPI counts a session as `MPI_Init`, so nothing is refused there. Its version 2021.17 still
/// claims to run after `MPI_Session_finalize`, and ends the process if papiary then registers an
/// error, makes a guard or checks another library's code.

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
