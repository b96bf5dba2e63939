#pragma once

/// @file
/// Included in one file of a program, it makes MPI's blocking point-to-point, wait and collective
/// calls regions of the process's profiler, named after the calls. It takes the place of those C
/// functions through PMPI, so it does not see Fortran's, and excludes other PMPI tools.

#include <mpi.h>

#include <cstddef>
#include <tuple>

#include "papiary/annotate.hpp"
#include "papiary/mpi/detail/own_calls.hpp"

/// @cond
namespace papiary::detail {

// The types come from mpi.h, so that they are right for every MPI.
template <class... Parameter>
std::tuple<Parameter...> parameters_of(int (*)(Parameter...));

inline Region mpi_region(RegionName call) noexcept {
  return RegionAccess::enter(own_mpi_calls() == 0 ? process_marker() : nullptr, call.text);
}

}  // namespace papiary::detail

#define PAPIARY_LIST_1(each, call) each(call, 0)
#define PAPIARY_LIST_2(each, call) PAPIARY_LIST_1(each, call), each(call, 1)
#define PAPIARY_LIST_3(each, call) PAPIARY_LIST_2(each, call), each(call, 2)
#define PAPIARY_LIST_4(each, call) PAPIARY_LIST_3(each, call), each(call, 3)
#define PAPIARY_LIST_5(each, call) PAPIARY_LIST_4(each, call), each(call, 4)
#define PAPIARY_LIST_6(each, call) PAPIARY_LIST_5(each, call), each(call, 5)
#define PAPIARY_LIST_7(each, call) PAPIARY_LIST_6(each, call), each(call, 6)
#define PAPIARY_LIST_8(each, call) PAPIARY_LIST_7(each, call), each(call, 7)
#define PAPIARY_LIST_9(each, call) PAPIARY_LIST_8(each, call), each(call, 8)
#define PAPIARY_LIST_12(each, call) \
  PAPIARY_LIST_9(each, call), each(call, 9), each(call, 10), each(call, 11)
#define PAPIARY_ARGUMENT(call, i) argument_##i
#define PAPIARY_PARAMETER(call, i) \
  std::tuple_element_t<i, decltype(papiary::detail::parameters_of(call))> argument_##i

// Weak, so that a second file which includes this header does no harm.
#define PAPIARY_REGION(call, parameters)                                  \
  extern "C" [[gnu::weak, gnu::visibility("default")]] int call(          \
      PAPIARY_LIST_##parameters(PAPIARY_PARAMETER, P##call)) {            \
    const papiary::Region region = papiary::detail::mpi_region(#call);    \
    return P##call(PAPIARY_LIST_##parameters(PAPIARY_ARGUMENT, P##call)); \
  }

// NOLINTBEGIN(misc-definitions-in-headers,readability-inconsistent-declaration-parameter-name)
PAPIARY_REGION(MPI_Send, 6)
PAPIARY_REGION(MPI_Bsend, 6)
PAPIARY_REGION(MPI_Rsend, 6)
PAPIARY_REGION(MPI_Ssend, 6)
PAPIARY_REGION(MPI_Recv, 7)
PAPIARY_REGION(MPI_Mrecv, 5)
PAPIARY_REGION(MPI_Sendrecv, 12)
PAPIARY_REGION(MPI_Sendrecv_replace, 9)
PAPIARY_REGION(MPI_Probe, 4)
PAPIARY_REGION(MPI_Mprobe, 5)

PAPIARY_REGION(MPI_Wait, 2)
PAPIARY_REGION(MPI_Waitall, 3)
PAPIARY_REGION(MPI_Waitany, 4)
PAPIARY_REGION(MPI_Waitsome, 5)

PAPIARY_REGION(MPI_Barrier, 1)
PAPIARY_REGION(MPI_Bcast, 5)
PAPIARY_REGION(MPI_Gather, 8)
PAPIARY_REGION(MPI_Gatherv, 9)
PAPIARY_REGION(MPI_Scatter, 8)
PAPIARY_REGION(MPI_Scatterv, 9)
PAPIARY_REGION(MPI_Allgather, 7)
PAPIARY_REGION(MPI_Allgatherv, 8)
PAPIARY_REGION(MPI_Alltoall, 7)
PAPIARY_REGION(MPI_Alltoallv, 9)
PAPIARY_REGION(MPI_Alltoallw, 9)
PAPIARY_REGION(MPI_Reduce, 7)
PAPIARY_REGION(MPI_Allreduce, 6)
PAPIARY_REGION(MPI_Reduce_scatter, 6)
PAPIARY_REGION(MPI_Reduce_scatter_block, 6)
PAPIARY_REGION(MPI_Scan, 6)
PAPIARY_REGION(MPI_Exscan, 6)
PAPIARY_REGION(MPI_Neighbor_allgather, 7)
PAPIARY_REGION(MPI_Neighbor_allgatherv, 8)
PAPIARY_REGION(MPI_Neighbor_alltoall, 7)
PAPIARY_REGION(MPI_Neighbor_alltoallv, 9)
PAPIARY_REGION(MPI_Neighbor_alltoallw, 9)
// NOLINTEND(misc-definitions-in-headers,readability-inconsistent-declaration-parameter-name)

#undef PAPIARY_REGION
#undef PAPIARY_PARAMETER
#undef PAPIARY_ARGUMENT
#undef PAPIARY_LIST_1
#undef PAPIARY_LIST_2
#undef PAPIARY_LIST_3
#undef PAPIARY_LIST_4
#undef PAPIARY_LIST_5
#undef PAPIARY_LIST_6
#undef PAPIARY_LIST_7
#undef PAPIARY_LIST_8
#undef PAPIARY_LIST_9
#undef PAPIARY_LIST_12
/// @endcond
