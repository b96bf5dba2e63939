#pragma once

/// @file
/// Regions that count every thread of an OpenMP team. It needs no more than annotate.hpp does.

#include <cstddef>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "papiary/annotate.hpp"

// The two kinds of file get functions of different names, so the linker cannot mix them up.
#ifdef _OPENMP
#define PAPIARY_DETAIL_OPENMP [[gnu::abi_tag("openmp")]]
#else
#define PAPIARY_DETAIL_OPENMP
#endif

namespace papiary {
namespace detail {
PAPIARY_DETAIL_OPENMP inline Region with_team(Region own) noexcept;
}

/// Enters a region on every thread of the team that the next parallel section will have, so that a
/// parallel loop inside it is counted whole. Regions that those threads enter meanwhile nest under
/// it. Inside a parallel section, and without OpenMP, it is `region(name)`.
///
/// It opens two short parallel sections, and counts as one call. All threads stay in it equally
/// long, so its imbalance is that of their CPU times, `Extra::team_cpu_time`, in which serial work
/// is the first thread's. The imbalance is missing unless OMP_WAIT_POLICY is passive, with no
/// GOMP_SPINCOUNT or KMP_BLOCKTIME.
///
/// OpenMP may use other threads for a nested team, or for a loop with another `num_threads` or
/// `proc_bind`. So the region reads the CPU clock of each of the process's threads at its start and
/// its end. That needs /proc, without which there are no CPU times and only the first case below is
/// found. The report has
/// - a problem if OpenMP ends a thread of the team during a visit, as GCC's does for a smaller
///   loop. The CPU times then lack that thread's part of the visit;
/// - a problem if new threads use over 50 us of CPU time, and no thread begins to use
///   `Region::region`;
/// - a warning if any other threads use over 0.5 ms, and over 0.1% of the visit's time. It is a
///   problem if nested teams are enabled, and no thread begins to use `Region::region`.
PAPIARY_DETAIL_OPENMP inline Region team_region(
    detail::RegionName name = __builtin_FUNCTION()) noexcept {
  return detail::with_team(region(name));
}

/// The same, for a `Profiler` of your own.
template <class Owner>
PAPIARY_DETAIL_OPENMP Region team_region(const Owner& profiler, detail::RegionName name) noexcept {
  return detail::with_team(profiler.region(name.text));
}

PAPIARY_DETAIL_OPENMP inline Region detail::with_team(Region own) noexcept {
#ifdef _OPENMP
  // The threads of a nested team need not be the same from one section to the next.
  if (omp_get_level() != 0) return own;
  const auto run = [](std::size_t size, void (*step)(void*, std::size_t), void* subject) {
#pragma omp parallel num_threads(static_cast<int>(size))
    if (const int number = omp_get_thread_num()) step(subject, static_cast<std::size_t>(number));
  };
  RegionAccess::share(own, {static_cast<std::size_t>(omp_get_max_threads()), run});
#endif
  return own;
}

}  // namespace papiary

#undef PAPIARY_DETAIL_OPENMP
