#include "papi/model.hpp"

BOOST_AUTO_TEST_SUITE(property, *papiary::test::needs_perf_event())

using namespace papiary;
using namespace papiary::test;

BOOST_AUTO_TEST_CASE(random_calls_on_software_events_match_a_model) {
  const KnownEvents known{{{faults, 1000},
                           {minor_faults, 1000},
                           {major_faults, 0},
                           {"perf::PERF_COUNT_SW_PAGE_FAULTS_MAJ", 0}},
                          [](int units) { touch_pages(1000LL * units); },
                          990};
  for (unsigned seed = 1; seed <= 3; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) Model{known, seed}.run(300);
  }
}

// The events fill the counters, so a set opens only if it takes the place of what runs.
BOOST_AUTO_TEST_CASE(random_calls_on_hardware_events_match_a_model, *needs_pmu()) {
  constexpr long long unit = 20'000'000;
  KnownEvents known{{}, [](int units) { run_instructions(unit * units + 2); }, unit - 1};
  const EventFit fit = fit_events(twelve_instruction_counters());
  for (const Event& event : fit.sets.at(0)) known.weights[event.name()] = unit;
  Model{known, 1}.run(200);
}

BOOST_AUTO_TEST_SUITE_END()
