// What compile-time compares with count_with_papi.cpp.

#include "papiary/papi/event_set.hpp"

int main() {
  papiary::EventSet set{"perf::TASK-CLOCK"};
  set.add("perf::PAGE-FAULTS");
  return set.measure([] {})[0] > 0 ? 0 : 1;
}
