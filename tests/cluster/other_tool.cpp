// A PMPI tool that prints how many calls of MPI_Allreduce it has seen.

#include <mpi.h>

#include <cstdio>

namespace {
int seen = 0;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int MPI_Allreduce(const void* mine, void* all, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  ++seen;
  return PMPI_Allreduce(mine, all, count, type, op, comm);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int MPI_Sendrecv(const void* out, int out_count, MPI_Datatype out_type, int to, int out_tag,
                 void* in, int in_count, MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm,
                 MPI_Status* status) {
  std::printf("the other tool has seen %d allreduces\n", seen);
  return PMPI_Sendrecv(out, out_count, out_type, to, out_tag, in, in_count, in_type, from, in_tag,
                       comm, status);
}
