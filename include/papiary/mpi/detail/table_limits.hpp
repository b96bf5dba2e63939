#pragma once

// What the table of errors can hold and do. Public constants need these at compile time.

#include <mpi.h>

#include <cstddef>

#include "papiary/detail/prelude.hpp"

// MPI 4.1 added the removal of classes and codes.
#define PAPIARY_DETAIL_MPI_CAN_REMOVE (MPI_VERSION * 100 + MPI_SUBVERSION >= 401)

namespace papiary::detail {

inline constexpr std::size_t max_error_name_size = 255;
inline constexpr std::size_t max_error_text_size = 65536;
inline constexpr bool mpi_can_remove = PAPIARY_DETAIL_MPI_CAN_REMOVE;

}  // namespace papiary::detail
