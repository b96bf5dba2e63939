#pragma once

// For each call of mpi_calls.hpp, a function such as `wrap_MPI_Send`, which records the call while
// its first argument makes it. mpi_regions.hpp and the command `papiary run` both use these.

#include <mpi.h>

#include <atomic>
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
    const auto outcome = [&] { return rules::rule; };                                        \
    const bool asks_first =                                                                  \
        can_block(MpiRole::role) && wrapped.is_recorded() && threads_call_at_once();         \
    const MpiOutcome foreseen = asks_first ? outcome() : MpiOutcome{};                       \
    const int rc = pass_on(PAPIARY_DETAIL_LIST_##parameters(PAPIARY_DETAIL_ARGUMENT, call)); \
    if (rc == MPI_SUCCESS && (wrapped.is_recorded() || MpiRole::role == MpiRole::prepares))  \
      wrapped.outcome = asks_first ? foreseen : outcome();                                   \
    return rc;                                                                               \
  }
#define PAPIARY_WRAP_BOTH(...) PAPIARY_DETAIL_WITH_LARGE(PAPIARY_WRAP, __VA_ARGS__)

namespace papiary::detail {

constexpr bool can_block(MpiRole role) noexcept {
  return role == MpiRole::waits || role == MpiRole::files;
}

// Another thread may then free a datatype or a communicator while a call that uses it waits.
inline bool threads_call_at_once() noexcept {
  constexpr int not_asked = -1;
  static constinit std::atomic<int> known{not_asked};
  if (const int answer = known.load(std::memory_order_relaxed); answer != not_asked) [[likely]]
    return answer != 0;
  int level = MPI_THREAD_MULTIPLE;  // Of a session, whose level cannot be asked for.
  int has_world = 0;
  PMPI_Initialized(&has_world);
  if (has_world == 0) return true;
  PMPI_Query_thread(&level);
  known = level == MPI_THREAD_MULTIPLE ? 1 : 0;
  return known != 0;
}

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
