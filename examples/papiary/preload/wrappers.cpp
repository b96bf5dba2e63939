// The part of `papiary run` that needs MPI: the wrappers of mpi_regions.hpp, and the job's report.

#include <papiary/cluster/detail/mpi_wrappers.hpp>
#include <papiary/cluster/profile_job.hpp>

#define EXPORT(role, call, parameters, ...)                                                   \
  int papiary_wrap_##call(decltype(&P##call) next,                                            \
                          PAPIARY_DETAIL_LIST_##parameters(PAPIARY_DETAIL_PARAMETER, call)) { \
    return papiary::detail::wrap_##call(                                                      \
        next, PAPIARY_DETAIL_LIST_##parameters(PAPIARY_DETAIL_ARGUMENT, call));               \
  }
#define EXPORT_BOTH(...) PAPIARY_DETAIL_WITH_LARGE(EXPORT, __VA_ARGS__)

extern "C" {
PAPIARY_DETAIL_ALL_MPI_CALLS(EXPORT, EXPORT_BOTH)
PAPIARY_DETAIL_REQUEST_CALLS(EXPORT)

void papiary_profile_world() { papiary::profile_job(MPI_COMM_WORLD); }
}
