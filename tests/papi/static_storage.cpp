// Sets in static storage: one counts from before main, and one is destroyed while it runs, after
// the application has shut PAPI down.

#include <cstdlib>
#include <iostream>

#include "papiary/papi/event_set.hpp"
#include "papiary/papi/probe.hpp"
#include "support/work.hpp"

namespace {

using papiary::test::faults;

papiary::EventSet outlives_papi;

struct WholeRun {
  WholeRun() {
    if (const auto available = papiary::probe(faults); !available) {
      std::cout << "SKIPPED: " << available.reason() << std::endl;  // NOLINT(performance-*)
      std::_Exit(77);
    }
    set.add(faults);
    set.start();
  }

  ~WholeRun() {
    const long long count = set.stop()[0];
    std::cout << count << " faults\n";
    if (count < 5000 || count > 5500) std::abort();
    outlives_papi.add(faults);
    outlives_papi.start();
    PAPI_shutdown();
  }

  papiary::EventSet set;
};

const WholeRun whole_run;

}  // namespace

int main() { papiary::test::touch_pages(5000); }
