// The wrappers of mpi_regions.hpp, for the core's forwarders to call.

#include <papiary/cluster/detail/mpi_wrappers.hpp>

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
}
