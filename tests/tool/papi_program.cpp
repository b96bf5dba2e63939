// Usage: papi_program c|sets
// Prints what it counts itself for 3000 page faults, through PAPI's C interface or an EventSet.

#include <papi.h>

#include <cstdio>
#include <string_view>

#include "papiary/papi/event_set.hpp"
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

}  // namespace

int main(int /*argc*/, char** argv) {
  std::printf("%lld\n", std::string_view{argv[1]} == "c" ? count_with_c() : count_with_a_set());
  touch_pages(20'000);
}
