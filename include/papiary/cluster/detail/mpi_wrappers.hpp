#pragma once

// For each call of mpi_calls.hpp, a function such as `wrap_MPI_Send`, which records the call while
// its first argument makes it. mpi_regions.hpp and the command `papiary run` both use these.

#include <mpi.h>

#include <tuple>

#include "papiary/cluster/detail/mpi_calls.hpp"
#include "papiary/cluster/detail/mpi_outcomes.hpp"
#include "papiary/cluster/detail/wrapped_call.hpp"

#define PAPIARY_DETAIL_PARAMETER(call, i) \
  std::tuple_element_t<i, decltype(papiary::detail::parameters_of(P##call))> a##i

#define PAPIARY_WRAP(role, call, parameters, rule)                                           \
  [[gnu::always_inline]] inline int wrap_##call(                                             \
      decltype(&P##call) pass_on,                                                            \
      PAPIARY_DETAIL_LIST_##parameters(PAPIARY_DETAIL_PARAMETER, call)) {                    \
    namespace rules = mpi_rules;                                                             \
    WrappedCall wrapped{{#call, sizeof #call - 1}, MpiRole::role};                           \
    const int rc = pass_on(PAPIARY_DETAIL_LIST_##parameters(PAPIARY_DETAIL_ARGUMENT, call)); \
    if (rc == MPI_SUCCESS && (wrapped.is_recorded() || MpiRole::role == MpiRole::prepares))  \
      wrapped.outcome = rules::rule;                                                         \
    return rc;                                                                               \
  }
#define PAPIARY_WRAP_BOTH(...) PAPIARY_DETAIL_WITH_LARGE(PAPIARY_WRAP, __VA_ARGS__)

namespace papiary::detail {

// The types come from mpi.h, so that they are right for every MPI.
template <class... Parameter>
std::tuple<Parameter...> parameters_of(int (*)(Parameter...));

PAPIARY_DETAIL_ALL_MPI_CALLS(PAPIARY_WRAP, PAPIARY_WRAP_BOTH)

// These three must see their requests before the call.

inline int wrap_MPI_Start(decltype(&PMPI_Start) pass_on, MPI_Request* request) {
  WrappedCall wrapped{"MPI_Start", MpiRole::waits};
  return persistent_sends().start(1, request, wrapped.outcome, [&] { return pass_on(request); });
}

inline int wrap_MPI_Startall(decltype(&PMPI_Startall) pass_on, int count, MPI_Request* requests) {
  WrappedCall wrapped{"MPI_Startall", MpiRole::waits};
  return persistent_sends().start(count, requests, wrapped.outcome,
                                  [&] { return pass_on(count, requests); });
}

inline int wrap_MPI_Request_free(decltype(&PMPI_Request_free) pass_on, MPI_Request* request) {
  if (request != nullptr) persistent_sends().forget(*request);
  return pass_on(request);
}

}  // namespace papiary::detail

#undef PAPIARY_WRAP
#undef PAPIARY_WRAP_BOTH
