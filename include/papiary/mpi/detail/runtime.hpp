#pragma once

// Which MPI this is, what that MPI can do, and whether MPI is running.

#include <mpi.h>

#include <atomic>
#include <string>
#include <string_view>

#include "papiary/detail/keep_loaded.hpp"
#include "papiary/mpi/detail/table_limits.hpp"

namespace papiary::detail {

inline bool mpi_initialized() noexcept {
  int flag = 0;
  MPI_Initialized(&flag);
  return flag != 0;
}

inline bool mpi_finalized() noexcept {
  int flag = 0;
  MPI_Finalized(&flag);
  return flag != 0;
}

inline bool mpi_running() noexcept { return mpi_initialized() && !mpi_finalized(); }

/// Negative unless MPI runs.
inline int world_rank() noexcept {
  int rank = -1;
  if (mpi_running()) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

/// Safe on any thread: MPI allows these queries at every level of thread support.
inline bool this_thread_may_call_mpi() noexcept {
  if (!mpi_running()) return false;
  int level = MPI_THREAD_SINGLE;
  int is_main = 0;
  MPI_Query_thread(&level);
  MPI_Is_thread_main(&is_main);
  return level == MPI_THREAD_MULTIPLE || is_main != 0;
}

inline bool is_predefined(MPI_Comm comm) noexcept {
  return comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF;
}

/// A communicator that is not predefined may come from a session, and need no MPI_Init.
inline bool mpi_runs_for(MPI_Comm comm) noexcept {
  return !mpi_finalized() && (!is_predefined(comm) || mpi_initialized());
}

/// Before MPI 4, MPI_Error_string ends the process unless MPI runs. The version comes from the
/// library, which may be newer or older than the header.
inline bool mpi_describes_errors() noexcept {
  int version = 0;
  int subversion = 0;
  MPI_Get_version(&version, &subversion);
  return version >= 4 || mpi_running();
}

/// MPI's own text for a value that is known to exist. Empty where MPI cannot be asked.
inline std::string native_text(int value) {
  if (!mpi_describes_errors()) return {};
  std::string text(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  if (MPI_Error_string(value, text.data(), &length) != MPI_SUCCESS) return {};
  return text.substr(0, text.find('\0'));
}

/// Whether errors are MPICH's, as they also are in Intel's MPI, Cray's and MVAPICH.
inline bool is_mpich() noexcept {
#ifdef MPI_ABI_VERSION
  // The library is chosen at run time. Vendors rename MPICH, but keep its messages.
  static const bool mpich = [] {
    char text[MPI_MAX_ERROR_STRING] = {};
    int length = 0;
    MPI_Error_string(MPI_SUCCESS, text, &length);
    return text == std::string_view{"No MPI error"};
  }();
  return mpich;
#else
  return MPI_ERR_LASTCODE == 0x3fffffff;  // MPICH's codes are fields of bits.
#endif
}

/// Keeps the shared object that makes this call in memory. The function is hidden, so that each
/// shared object has a copy of its own.
[[gnu::visibility("hidden")]] inline void keep_this_module_loaded() noexcept {
  static std::atomic<bool> done{false};
  if (!done.exchange(true)) keep_loaded(&done);
}

// Where MPI cannot remove classes and codes, these functions refuse.
#if PAPIARY_DETAIL_MPI_CAN_REMOVE
inline int remove_error_string(int value) noexcept { return MPI_Remove_error_string(value); }
inline int remove_error_value(int value, bool is_class) noexcept {
  return is_class ? MPI_Remove_error_class(value) : MPI_Remove_error_code(value);
}
#else
inline int remove_error_string(int /*value*/) noexcept { return MPI_ERR_UNSUPPORTED_OPERATION; }
inline int remove_error_value(int /*value*/, bool /*is_class*/) noexcept {
  return MPI_ERR_UNSUPPORTED_OPERATION;
}
#endif

}  // namespace papiary::detail
