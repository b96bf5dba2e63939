#pragma once

// The first message of an agreement: how many ranks have failed. A rank that has failed may have
// skipped a collective call in which the other ranks still wait, so this message must not match
// that call. Once the count is known, every rank has left the step, and any call is safe.
//
// The count travels on a private communicator, which is made after the first count. The first count
// is nonblocking, since a nonblocking call never matches a blocking one. Making the communicator
// sooner would deadlock correct programs on Open MPI 4.1: a pending MPI_Comm_idup mixes with the
// step's nonblocking collective calls, and MPI_Comm_create_group with its wildcard receives.

#include <mpi.h>

#include <array>
#include <source_location>

#include "papiary/mpi/check.hpp"
#include "papiary/mpi/detail/error_table.hpp"

namespace papiary::detail {

[[gnu::cold]] inline int count_failures_without_private_comm(int failed_here, MPI_Comm comm,
                                                             std::source_location where) {
  int size = 0;
  check_mpi(MPI_Comm_size(comm, &size), "collectively: MPI_Comm_size", where);
  if (size == 1) return failed_here;

  PrivateComms& private_comms = error_table().private_comms();
  const std::array mine{failed_here, private_comms.has_room() ? 0 : 1};
  std::array<int, 2> sums{};
  MPI_Request request = MPI_REQUEST_NULL;
  check_mpi(MPI_Iallreduce(mine.data(), sums.data(), 2, MPI_INT, MPI_SUM, comm, &request),
            "collectively: MPI_Iallreduce", where);
  check_mpi(MPI_Wait(&request, MPI_STATUS_IGNORE), "collectively: MPI_Wait", where);
  const auto [failed, without_room] = sums;
  if (without_room == 0) private_comms.add(comm);
  return failed;
}

/// Waits for every rank of `comm`, and returns how many of them have failed.
inline int count_failures(bool this_rank_failed, MPI_Comm comm, std::source_location where) {
  const int failed_here = this_rank_failed ? 1 : 0;
  MPI_Comm private_comm = error_table().private_comms().find(comm);
  if (private_comm == MPI_COMM_NULL) {
    return count_failures_without_private_comm(failed_here, comm, where);
  }
  int failed = 0;
  const int rc = MPI_Allreduce(&failed_here, &failed, 1, MPI_INT, MPI_SUM, private_comm);
  if (rc != MPI_SUCCESS) MPI_Comm_call_errhandler(comm, rc);  // The program's handler decides.
  check_mpi(rc, "collectively: MPI_Allreduce", where);
  return failed;
}

}  // namespace papiary::detail
