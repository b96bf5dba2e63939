// Marks regions, in C++17 and with nothing to link.

#include <cstdio>
#include <papiary/annotate.hpp>
#include <papiary/omp.hpp>

int main() {
  const auto whole = papiary::region();
  const auto team = papiary::team_region("team");
  papiary::reset_profile();
  papiary::set_label("mesh", "fine");
  std::puts("These regions have no profiler");
}
