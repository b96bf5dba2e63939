// The baseline of compile-time.

#include <papi.h>

#include <span>
#include <string>
#include <system_error>
#include <vector>

int main() {
  int set = PAPI_NULL;
  long long counts[2] = {};
  PAPI_library_init(PAPI_VER_CURRENT);
  PAPI_create_eventset(&set);
  PAPI_add_named_event(set, "perf::TASK-CLOCK");
  PAPI_add_named_event(set, "perf::PAGE-FAULTS");
  PAPI_start(set);
  PAPI_stop(set, counts);
  return counts[0] > 0 ? 0 : 1;
}
