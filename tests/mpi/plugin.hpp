#pragma once

#include "papiary/mpi.hpp"

/// What the test plugin does with its own copy of papiary.
struct Plugin {
  papiary::MpiErrorCode (*add_code)();
  void (*check)(int rc);
  void (*guard_briefly)(MPI_Comm comm);
};
