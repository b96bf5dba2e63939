#pragma once

/// @file
/// Included in one file of a program, it makes each MPI call that communicates or can wait a region
/// of the process's profiler, named after the call, with the bytes that the call sends. It takes
/// the place of MPI's C functions, and passes each call on to another PMPI tool or to MPI.
///
/// That covers MPI 3.1's point-to-point, collective, one-sided and file calls, its tests and
/// probes, and the making of communicators, windows and files; and where mpi.h has them, MPI 4.0's
/// large-count, persistent and partitioned calls. MPI 4.1's buffer flushes and
/// `MPI_Request_get_status_all`, `_any` and `_some` are not recorded, and `MPI_Pcontrol` has no
/// effect.
///
/// - A call inside another, as from an error handler, is a part of the outer one. Another thread's
///   call has a row, but is not the run's time in MPI.
/// - The gap after a test or probe that found nothing is time of that call, if it is shorter than
///   the cost of timing one (about 0.1 us) and no region begins or ends before it. The same holds
///   after each test or probe that follows such a gap, as in a loop over requests of which some are
///   done.
/// - Waits for other ranks have the rows "papiary::collectively", "papiary::collectively set-up"
///   and "papiary::DeferredFailure::check".
/// - A call reads the clock alone, unless the events were named. Tests and probes that return at
///   once never read events. The events of such a call stay in the self value of the region around
///   it, and so does the cost of timing, even with `subtract_overhead`.
/// - If a region of the program has the path of a call, the later of the two gets its kind after
///   its name, as in "MPI_Send (work)".
///
/// The bytes are what this rank's arguments describe, without a type's gaps, and not what crosses
/// the network. They are
/// - for a send, a put, an accumulation or a write to a file, those of its buffer; 0 to
///   `MPI_PROC_NULL`;
/// - for a collective call, those of the whole send buffer, this rank's own block included, and the
///   same with `MPI_IN_PLACE`. A broadcast or a scatter has 0 except at its root;
/// - for `MPI_Start` and `MPI_Startall`, those of the persistent sends. Their mean is over all
///   starts, also those of receives;
/// - none for a receive, a get, a read or a call that fails.
///
/// Include it in the executable: in a library, or if the program defines one of the functions,
/// another definition comes first. Do not link another tool as a static library. The linker may
/// then leave that tool out, and papiary cannot tell.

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
