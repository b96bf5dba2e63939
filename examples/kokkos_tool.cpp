// A Kokkos tool: it profiles the kernels and regions of a Kokkos program that knows nothing of it.
//
//   g++ -std=c++20 -O2 -fopenmp -fPIC -shared -I include kokkos_tool.cpp -lpapi -o tool.so
//   KOKKOS_PROFILE_LIBRARY=./tool.so ./program

#include <cstdint>
#include <papiary/omp.hpp>
#include <papiary/profile.hpp>
#include <vector>

namespace {

// Kokkos ends them in the reverse order of their beginnings, and does not repeat their names.
thread_local std::vector<papiary::Region> open_regions;

void begin_kernel(const char* name) { open_regions.push_back(papiary::team_region(name)); }

void end_innermost() {
  if (!open_regions.empty()) open_regions.pop_back();
}

}  // namespace

extern "C" {

void kokkosp_init_library(int, std::uint64_t, std::uint32_t, void*) { papiary::profile_program(); }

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
