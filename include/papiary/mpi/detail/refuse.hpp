#pragma once

// The errors that papiary throws when it is misused.

#include <mpi.h>

#include <initializer_list>
#include <source_location>
#include <string_view>

#include "papiary/detail/text.hpp"
#include "papiary/mpi/detail/entry.hpp"
#include "papiary/mpi/detail/runtime.hpp"
#include "papiary/mpi/error.hpp"

namespace papiary::detail {

/// Reports misuse, in the predefined class that MPI would have chosen.
[[noreturn, gnu::cold, gnu::noinline]] inline void refuse(
    int error_class, std::initializer_list<std::string_view> reason, std::source_location where) {
  const EntryPtr parent = predefined_entry(error_class);
  const EntryPtr entry = make_entry(error_class, parent, {{}, parent->name, concat(reason)});
  throw MpiError{EntryAccess::wrap<MpiErrorCode>(entry), {}, where};
}

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_outside_mpi(std::string_view call,
                                                                      std::source_location where) {
  refuse(MPI_ERR_OTHER,
         {call, mpi_finalized() ? ": MPI_Finalize has been called"
                                : ": MPI_Init has not been called; an MPI session is not enough"},
         where);
}

inline void require_running(std::string_view call, std::source_location where) {
  if (!mpi_running()) refuse_outside_mpi(call, where);
}

inline void require_usable(MPI_Comm comm, std::string_view call, std::source_location where) {
  if (!mpi_runs_for(comm)) refuse_outside_mpi(call, where);
  if (comm == MPI_COMM_NULL) {
    refuse(MPI_ERR_COMM, {call, ": the communicator is MPI_COMM_NULL"}, where);
  }
}

inline void require_intracommunicator(MPI_Comm comm, std::string_view call,
                                      std::source_location where) {
  require_usable(comm, call, where);
  if (is_predefined(comm)) return;
  int inter = 0;
  if (const int rc = MPI_Comm_test_inter(comm, &inter); rc != MPI_SUCCESS)
    throw MpiError{rc, call, where};
  if (inter != 0) {
    refuse(MPI_ERR_COMM, {call, ": an intercommunicator is not supported; use MPI_Intercomm_merge"},
           where);
  }
}

}  // namespace papiary::detail
