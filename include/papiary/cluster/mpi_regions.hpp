#pragma once

/// @file
/// Included in one file of a program, it makes each MPI call that communicates or can wait a region
/// of the process's profiler, named after the call, with the bytes that the call sends. It takes
/// the place of MPI's C functions, and passes each call on to another PMPI tool or to MPI.

#include <mpi.h>

#include <cstddef>
#include <tuple>

#include "papiary/annotate.hpp"
#include "papiary/cluster/detail/mpi_calls.hpp"
#include "papiary/cluster/detail/mpi_outcomes.hpp"
#include "papiary/cluster/detail/wrapped_call.hpp"

/// @cond
namespace papiary::detail {

// The types come from mpi.h, so that they are right for every MPI.
template <class... Parameter>
std::tuple<Parameter...> parameters_of(int (*)(Parameter...));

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
#define PAPIARY_LIST_10(each, call) PAPIARY_LIST_9(each, call), each(call, 9)
#define PAPIARY_LIST_11(each, call) PAPIARY_LIST_10(each, call), each(call, 10)
#define PAPIARY_LIST_12(each, call) PAPIARY_LIST_11(each, call), each(call, 11)
#define PAPIARY_LIST_13(each, call) PAPIARY_LIST_12(each, call), each(call, 12)
#define PAPIARY_ARGUMENT(call, i) a##i
#define PAPIARY_PARAMETER(call, i) \
  std::tuple_element_t<i, decltype(papiary::detail::parameters_of(call))> a##i

// Weak, so that a second file which includes this header does no harm. The section tells papiary's
// wrappers from another tool's.
#define PAPIARY_WRAPPER \
  extern "C" [[gnu::weak, gnu::visibility("default"), gnu::section("papiary_mpi_wrappers")]]

#define PAPIARY_NEXT(call)              \
  reinterpret_cast<decltype(&P##call)>( \
      papiary::detail::next_definition(next, #call, reinterpret_cast<void*>(P##call)))

#define PAPIARY_WRAP(role, call, parameters, rule)                                          \
  PAPIARY_WRAPPER int call(PAPIARY_LIST_##parameters(PAPIARY_PARAMETER, P##call)) {         \
    namespace rules = papiary::detail::mpi_rules;                                           \
    using papiary::detail::MpiRole;                                                         \
    static constinit std::atomic<void*> next{nullptr};                                      \
    const auto pass_on = PAPIARY_NEXT(call);                                                \
    papiary::detail::WrappedCall wrapped{{#call, sizeof #call - 1}, MpiRole::role};         \
    const int rc = pass_on(PAPIARY_LIST_##parameters(PAPIARY_ARGUMENT, P##call));           \
    if (rc == MPI_SUCCESS && (wrapped.is_recorded() || MpiRole::role == MpiRole::prepares)) \
      wrapped.outcome = rules::rule;                                                        \
    return rc;                                                                              \
  }

#define PAPIARY_SYMBOL(role, call, ...) {#call, reinterpret_cast<const void*>(call)},

#if MPI_VERSION >= 4
#define PAPIARY_WRAP_BOTH(role, call, ...) \
  PAPIARY_WRAP(role, call, __VA_ARGS__) PAPIARY_WRAP(role, call##_c, __VA_ARGS__)
#define PAPIARY_SYMBOLS(role, call, ...) \
  PAPIARY_SYMBOL(role, call, ) PAPIARY_SYMBOL(role, call##_c, )
#else
#define PAPIARY_WRAP_BOTH PAPIARY_WRAP
#define PAPIARY_SYMBOLS PAPIARY_SYMBOL
#endif

#define PAPIARY_ALL_CALLS(call, large)  \
  PAPIARY_DETAIL_MPI_CALLS(call, large) \
  PAPIARY_DETAIL_MPI_FILE_CALLS(call, large) PAPIARY_DETAIL_MPI_4_CALLS(call, large)

// NOLINTBEGIN(misc-definitions-in-headers,readability-inconsistent-declaration-parameter-name)
PAPIARY_ALL_CALLS(PAPIARY_WRAP, PAPIARY_WRAP_BOTH)

// These three must see their requests before the call.
PAPIARY_WRAPPER int MPI_Start(MPI_Request* request) {
  static constinit std::atomic<void*> next{nullptr};
  papiary::detail::WrappedCall wrapped{"MPI_Start", papiary::detail::MpiRole::waits};
  return papiary::detail::persistent_sends().start(
      1, request, wrapped.outcome, [&] { return PAPIARY_NEXT(MPI_Start)(request); });
}

PAPIARY_WRAPPER int MPI_Startall(int count, MPI_Request requests[]) {
  static constinit std::atomic<void*> next{nullptr};
  papiary::detail::WrappedCall wrapped{"MPI_Startall", papiary::detail::MpiRole::waits};
  return papiary::detail::persistent_sends().start(count, requests, wrapped.outcome, [&] {
    return PAPIARY_NEXT(MPI_Startall)(count, requests);
  });
}

PAPIARY_WRAPPER int MPI_Request_free(MPI_Request* request) {
  static constinit std::atomic<void*> next{nullptr};
  if (request != nullptr) papiary::detail::persistent_sends().forget(*request);
  return PAPIARY_NEXT(MPI_Request_free)(request);
}
// NOLINTEND(misc-definitions-in-headers,readability-inconsistent-declaration-parameter-name)

namespace papiary::detail {

// The linker gives the two ends of a section these names.
[[gnu::visibility("hidden")]] extern const char wrappers_begin[] __asm__(
    "__start_papiary_mpi_wrappers");
[[gnu::visibility("hidden")]] extern const char wrappers_end[] __asm__(
    "__stop_papiary_mpi_wrappers");

// Lets a report find out whether another tool takes the calls before they get here.
[[gnu::visibility("hidden")]] inline bool announce_wrappers() noexcept {
  static const MpiWrappers::Symbol symbols[] = {PAPIARY_SYMBOL(waits, MPI_Start, ) PAPIARY_SYMBOL(
      waits, MPI_Startall, ) PAPIARY_ALL_CALLS(PAPIARY_SYMBOL, PAPIARY_SYMBOLS)};
  static MpiWrappers wrappers{symbols, reinterpret_cast<std::uintptr_t>(wrappers_begin),
                              reinterpret_cast<std::uintptr_t>(wrappers_end)};
  return announce(wrappers);
}

[[gnu::visibility("hidden"), gnu::used]] inline const bool wrappers_are_announced =
    announce_wrappers();

}  // namespace papiary::detail

#undef PAPIARY_ALL_CALLS
#undef PAPIARY_SYMBOL
#undef PAPIARY_SYMBOLS
#undef PAPIARY_WRAP
#undef PAPIARY_WRAP_BOTH
#undef PAPIARY_NEXT
#undef PAPIARY_WRAPPER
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
#undef PAPIARY_LIST_10
#undef PAPIARY_LIST_11
#undef PAPIARY_LIST_12
#undef PAPIARY_LIST_13
/// @endcond
