#pragma once

/// @file
/// Included in one file of a program, it makes each MPI call that communicates or can wait a region
/// of the process's profiler, named after the call, with the bytes that the call sends. It takes
/// the place of MPI's C functions, and passes each call on to another PMPI tool or to MPI.

#include <mpi.h>

#include <tuple>

#include "papiary/cluster/detail/mpi_wrappers.hpp"

/// @cond

// Weak, so that a second file which includes this header does no harm. The section tells papiary's
// wrappers from another tool's.
#define PAPIARY_DEFINE(role, call, parameters, ...)                                          \
  extern "C" [[gnu::weak, gnu::visibility("default"), gnu::section("papiary_mpi_wrappers")]] \
  int call(PAPIARY_DETAIL_LIST_##parameters(PAPIARY_DETAIL_PARAMETER, call)) {               \
    static constinit std::atomic<void*> known{nullptr};                                      \
    void* const next =                                                                       \
        papiary::detail::next_definition(known, #call, reinterpret_cast<void*>(P##call));    \
    return papiary::detail::wrap_##call(                                                     \
        reinterpret_cast<decltype(&P##call)>(next),                                          \
        PAPIARY_DETAIL_LIST_##parameters(PAPIARY_DETAIL_ARGUMENT, call));                    \
  }
#define PAPIARY_DEFINE_BOTH(...) PAPIARY_DETAIL_WITH_LARGE(PAPIARY_DEFINE, __VA_ARGS__)

#define PAPIARY_SYMBOL(role, call, ...) {#call, reinterpret_cast<const void*>(call)},
#define PAPIARY_SYMBOLS(...) PAPIARY_DETAIL_WITH_LARGE(PAPIARY_SYMBOL, __VA_ARGS__)

// NOLINTBEGIN(misc-definitions-in-headers,readability-inconsistent-declaration-parameter-name)
PAPIARY_DETAIL_ALL_MPI_CALLS(PAPIARY_DEFINE, PAPIARY_DEFINE_BOTH)
PAPIARY_DETAIL_REQUEST_CALLS(PAPIARY_DEFINE)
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
      waits, MPI_Startall, ) PAPIARY_DETAIL_ALL_MPI_CALLS(PAPIARY_SYMBOL, PAPIARY_SYMBOLS)};
  static MpiWrappers wrappers{symbols, reinterpret_cast<std::uintptr_t>(wrappers_begin),
                              reinterpret_cast<std::uintptr_t>(wrappers_end)};
  return announce(wrappers);
}

[[gnu::visibility("hidden"), gnu::used]] inline const bool wrappers_are_announced =
    announce_wrappers();

}  // namespace papiary::detail

#undef PAPIARY_DEFINE
#undef PAPIARY_DEFINE_BOTH
#undef PAPIARY_SYMBOL
#undef PAPIARY_SYMBOLS
/// @endcond
