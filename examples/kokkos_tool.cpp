// A Kokkos tool: it profiles the kernels and regions of a Kokkos program that knows nothing of it.
//
//   mpicxx -std=c++20 -O2 -fopenmp -fPIC -shared -I include kokkos_tool.cpp -lpapi -o tool.so
//   KOKKOS_TOOLS_LIBS=$PWD/tool.so mpiexec -n 4 ./program
//
// Use the program's own MPI and compiler. Where there is no MPI, use g++ in place of mpicxx.

#ifndef _OPENMP
#error "compile with -fopenmp, or the tool would count only one thread of each kernel"
#endif

#include <cstdint>
#include <cstdio>
#include <papiary/omp.hpp>
#include <papiary/profile.hpp>
#include <vector>

#if __has_include(<mpi.h>)
#include <papiary/cluster/profile_job.hpp>
#endif

namespace {

bool is_job = false;

#if __has_include(<mpi.h>)
// Has the ranks' reports reduced in MPI_Finalize, if MPI is running. This is collective.
void join_job() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  if (is_job || started == 0) return;
  is_job = true;
  if (ended == 0) return papiary::profile_job(MPI_COMM_WORLD);
  std::fputs(
      "papiary: each rank reports alone, because MPI ran neither when Kokkos started nor when it "
      "ended. Call MPI_Init before Kokkos::initialize\n",
      stderr);
}
#else
void join_job() {}
#endif

// Kokkos ends them in the reverse order of their beginnings, and does not repeat their names.
thread_local std::vector<papiary::Region> open_regions;

void begin_kernel(const char* name) { open_regions.push_back(papiary::team_region(name)); }

void end_innermost() {
  if (!open_regions.empty()) open_regions.pop_back();
}

}  // namespace

extern "C" {

void kokkosp_init_library(int, std::uint64_t, std::uint32_t, void*) {
  join_job();
  if (!is_job) papiary::profile_program();
}

// For a program that starts MPI after Kokkos.
void kokkosp_finalize_library() { join_job(); }

void kokkosp_begin_parallel_for(const char* name, std::uint32_t, std::uint64_t*) {
  begin_kernel(name);
}
void kokkosp_begin_parallel_reduce(const char* name, std::uint32_t, std::uint64_t*) {
  begin_kernel(name);
}
void kokkosp_begin_parallel_scan(const char* name, std::uint32_t, std::uint64_t*) {
  begin_kernel(name);
}
void kokkosp_end_parallel_for(std::uint64_t) { end_innermost(); }
void kokkosp_end_parallel_reduce(std::uint64_t) { end_innermost(); }
void kokkosp_end_parallel_scan(std::uint64_t) { end_innermost(); }

void kokkosp_push_profile_region(const char* name) {
  open_regions.push_back(papiary::region(name));
}
void kokkosp_pop_profile_region() { end_innermost(); }
}
