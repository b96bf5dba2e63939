#ifdef _OPENMP
#error This file is to be compiled without OpenMP
#endif

#include "papiary/omp.hpp"
#include "papiary/profile/profiler.hpp"
#include "support/work.hpp"

void touch_in_team_region_without_openmp(const papiary::Profiler& profiler, int pages) {
  const papiary::Region region = papiary::team_region(profiler, "serial");
  papiary::test::touch_pages(pages);
}
