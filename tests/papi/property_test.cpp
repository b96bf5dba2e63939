#include "papi/model.hpp"

BOOST_AUTO_TEST_SUITE(property, *papiary::test::needs_perf_event())

using namespace papiary;
using namespace papiary::test;

BOOST_AUTO_TEST_CASE(random_calls_on_software_events_match_a_model) {
  const KnownEvents known{{{faults, 400}, {minor_faults, 400}, {major_faults, 0}, {switches, 0}},
                          [](int units) { touch_pages(400LL * units); },
                          350};
  for (unsigned seed = 1; seed <= 4; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) Model{known, seed}.run(150);
  }
}

BOOST_AUTO_TEST_SUITE_END()
