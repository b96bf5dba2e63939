#pragma once

#include <mpi.h>

#include <iostream>

namespace papiary::test {

inline int rank_in_world() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

inline void print_on_rank_0_only() {
  for (std::ostream* stream : {&std::cout, &std::cerr}) {
    if (rank_in_world() != 0) stream->setstate(std::ios::failbit);
  }
}

/// A step that sends 8 bytes there and back.
inline auto ping_pong_with(decltype(&MPI_Send) send, decltype(&MPI_Recv) receive) {
  return [=, rank = rank_in_world()] {
    double message = 0;
    if (rank == 0) send(&message, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    receive(&message, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) send(&message, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  };
}

}  // namespace papiary::test
