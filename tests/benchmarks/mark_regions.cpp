// What compile-time compares with include_string.cpp.

#include "papiary/annotate.hpp"
#include "papiary/omp.hpp"

void work();

void step() {
  const auto whole = papiary::region();
  const auto team = papiary::team_region("team");
  papiary::begin_region("work");
  work();
  papiary::end_region("work");
}
