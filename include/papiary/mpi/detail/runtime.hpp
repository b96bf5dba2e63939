#pragma once

// Which MPI this is, what it can do, and whether it runs.

#include <mpi.h>

#include <atomic>
#include <charconv>
#include <string>
#include <string_view>

#include "papiary/detail/keep_loaded.hpp"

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

inline bool is_predefined(MPI_Comm comm) noexcept {
  return comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF;
}

/// Of the MPICH that this MPI is or derives from; 0 for any other MPI.
inline int mpich_major_version() {
#ifdef MPICH_NUMVERSION
  return MPICH_NUMVERSION / 10000000;
#else
  // Under the standard ABI the library is chosen when the program starts.
  static const int version = [] {
    std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
    int length = 0;
    MPI_Get_library_version(text.data(), &length);
    const auto digits = text.find_first_of("0123456789");
    if (!text.starts_with("MPICH") || digits == std::string::npos) return 0;
    int major = 0;
    std::from_chars(text.data() + digits, text.data() + text.size(), major);
    return major;
  }();
  return version;
#endif
}

inline bool is_mpich() { return mpich_major_version() != 0; }

/// Hidden, so that each shared object has its own.
[[gnu::visibility("hidden")]] inline void keep_this_module_loaded() noexcept {
  static std::atomic<bool> done{false};
  if (!done.exchange(true)) keep_loaded(&done);
}

// MPI 4.1 added removal. These stand in for it where it is missing.
#if MPI_VERSION * 100 + MPI_SUBVERSION >= 401
inline constexpr bool mpi_can_remove = true;
inline int remove_error_string(int value) noexcept { return MPI_Remove_error_string(value); }
inline int remove_error_value(int value, bool is_class) noexcept {
  return is_class ? MPI_Remove_error_class(value) : MPI_Remove_error_code(value);
}
#else
inline constexpr bool mpi_can_remove = false;
inline int remove_error_string(int /*value*/) noexcept { return MPI_ERR_UNSUPPORTED_OPERATION; }
inline int remove_error_value(int /*value*/, bool /*is_class*/) noexcept {
  return MPI_ERR_UNSUPPORTED_OPERATION;
}
#endif

}  // namespace papiary::detail
