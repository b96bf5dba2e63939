// Usage: papi_program c|sets    prints its own count of 3000 page faults, from C or an EventSet
//        papi_program profile   has profilers of its own, and prints how many regions one has got
//        papi_program pmus      prints the names of the CPU's PMUs

#include <papi.h>

#include <cstdio>
#include <string_view>

#include "papiary/papi.hpp"
#include "papiary/profile.hpp"
#include "support/work.hpp"

namespace {

using papiary::test::touch_pages;

// Negative if PAPI cannot count here.
long long count_with_c() {
  int set = PAPI_NULL;
  long long faults = -1;
  if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
      PAPI_create_eventset(&set) != PAPI_OK ||
      PAPI_add_named_event(set, "perf::PAGE-FAULTS") != PAPI_OK) {
    return faults;
  }
  for (const long long pages : {1, 3000}) {
    PAPI_start(set);
    touch_pages(pages);
    PAPI_stop(set, &faults);
  }
  PAPI_shutdown();
  return faults;
}

long long count_with_a_set() {
  papiary::EventSet set{"perf::PAGE-FAULTS"};
  static_cast<void>(set.measure([] { touch_pages(1); }));
  return set.measure([] { touch_pages(3000); })[0];
}

void profile() {
  papiary::profile_program();
  static_cast<void>(papiary::region("before"));
  {
    const papiary::Profiler own;
    const auto guard = own.collect_annotations();
    static_cast<void>(papiary::region("collected"));
    std::printf("%zu\n", own.report().regions().size());
  }
  static_cast<void>(papiary::region("after"));
}

void print_pmus() {
  for (const std::string& pmu : papiary::Component::cpu().get(papiary::opt::component_info).pmus)
    std::puts(pmu.c_str());
}

}  // namespace

int main(int /*argc*/, char** argv) {
  if (std::string_view{argv[1]} == "profile") return profile(), 0;
  if (std::string_view{argv[1]} == "pmus") return print_pmus(), 0;
  std::printf("%lld\n", std::string_view{argv[1]} == "c" ? count_with_c() : count_with_a_set());
  touch_pages(20'000);
}
