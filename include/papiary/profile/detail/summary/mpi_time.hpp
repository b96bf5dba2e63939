#pragma once

// The share of a run that the profiler's own thread has spent in MPI.

#include <dlfcn.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "papiary/detail/mpi_marker.hpp"
#include "papiary/profile/detail/report/report_builder.hpp"

namespace papiary::detail {

inline bool is_wrapper(const void* definition) noexcept {
  const auto address = reinterpret_cast<std::uintptr_t>(definition);
  const MpiWrappers* own = mpi_profiling().wrappers;
  while (own != nullptr && (address < own->code_begin || address >= own->code_end)) own = own->next;
  return own != nullptr;
}

// A problem if calls that papiary should record go to another definition first; otherwise empty.
inline std::string unseen_mpi_calls() {
  const MpiWrappers* const wrappers = mpi_profiling().wrappers;
  if (wrappers == nullptr) return {};
  // A library that was linked with -Bsymbolic does not see what the rest of the program calls.
  static void* const program = dlopen(nullptr, RTLD_LAZY);
  for (const auto& [name, bound_to] : wrappers->symbols) {
    const void* const first = is_wrapper(bound_to) ? dlsym(program, name) : bound_to;
    if (first == nullptr || is_wrapper(first)) continue;
    Dl_info other{};
    return concat({"the time in MPI is missing, because calls such as ", name, " go to ",
                   dladdr(first, &other) != 0 ? other.dli_fname : "another tool",
                   " and not to papiary. Include mpi_regions.hpp in the executable and not in a "
                   "library, and load other PMPI tools as shared libraries"});
  }
  return {};
}

// Call this while the builder has the values of the profiler's own thread alone.
inline void add_mpi_share(ReportBuilder& builder, double run) {
  TreeBuilder& regions = builder.regions;
  const auto is_call = [&](std::size_t id) {
    return regions.result(id).kind == RegionKind::mpi_call && regions.has(id, time_metric);
  };
  double inside = 0;
  double in_files = 0;
  for (std::size_t id = 1; id < regions.size(); ++id) {
    if (!is_call(id)) continue;
    std::size_t around = regions.parent(id);
    while (around != TreeBuilder::top && !is_call(around)) around = regions.parent(around);
    if (around != TreeBuilder::top) continue;
    inside += mean_of(regions.result(id).statistics[time_metric]);
    in_files += mean_of(stored_extra(regions.result(id), Extra::mpi_io_time));
  }
  if (in_files > 0) builder.add_of_run(&ReportData::mpi_io_time, single(in_files, 0));
  if (run > 0) builder.add_of_run(&ReportData::mpi_share, single(std::min(inside / run, 1.0), 0));
}

}  // namespace papiary::detail
