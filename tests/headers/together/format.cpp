// std::format gives the text of `<<`. A standard library without <format> skips this.

#include <iostream>
#include <papiary/papi.hpp>
#include <papiary/profile.hpp>
#include <sstream>

#include "../../support/work.hpp"

#ifdef __cpp_lib_format

bool formats_as_it_prints(const auto& value) {
  std::ostringstream printed;
  printed << value;
  return !printed.view().empty() && std::format("{}", value) == printed.view();
}

int main() {
  using namespace papiary;
  using namespace papiary::test;
  int failures = 0;
  const auto expect = [&](bool holds, const char* what) {
    if (!holds) std::cout << "FAILED: " << what << '\n';
    failures += holds ? 0 : 1;
  };
  expect(std::format("{:.>13}|{:7}|", Domain::user | Domain::kernel, EventScope::node) ==
             "..user+kernel|node   |",
         "fill and width");
  expect(formats_as_it_prints(PapiErrc::no_event), "PapiErrc");
  expect(formats_as_it_prints(Report{}), "Report");
  if (failures == 0 && probe(faults).code() == PapiErrc::permission) {
    std::cout << "SKIPPED: perf_event is not allowed\n";
    return 77;
  }
  const auto work = [] { touch_pages(1000); };
  expect(std::format("{}", Event{"page-faults"}) == faults, "Event");
  expect(formats_as_it_prints(EventSet{faults, task_clock}.measure(work)), "Counts");
  expect(formats_as_it_prints(measure_repeatedly(faults, work, {.repeats = 1})), "RepeatedCounts");
  return failures;
}

#else

int main() {
  std::cout << "SKIPPED: this standard library has no <format>\n";
  return 77;
}

#endif
