// Counters that are optional: EventSet::of_available, and sets without events.

#include <array>

#include "papi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(available)

using namespace papiary;
using namespace papiary::test;

// Does all that a library might do with its set.
void check_counts_nothing(EventSet set) {
  BOOST_TEST(set.size() == 0U);
  set.set(opt::all_threads, true);
  set.set(opt::multiplex, Multiplex::kernel);
  int calls = 0;
  BOOST_TEST(set.measure([&] { ++calls; }) == Counts{});
  BOOST_TEST(calls == 1);

  Counts totals;
  set.start();
  BOOST_TEST(set.running());
  BOOST_TEST(refuses(PapiErrc::is_running, "Stop it first", [&] { set.start(); }));
  set.reset();
  set.accumulate(totals);
  totals += set.read();
  BOOST_TEST(totals + set.stop() == Counts{});
  BOOST_TEST(refuses(PapiErrc::not_running, "Start it first", [&] { set.stop(); }));
}

BOOST_AUTO_TEST_CASE(those_that_open_count_and_the_others_say_why, *needs_perf_event()) {
  EventSet set = EventSet::of_available(
      {"PAGE-FALTS", " page-faults", "minor-faults:u=0", faults, "task-clock:cpu=0", minor_faults});
  BOOST_TEST(names_of(set.events()) == "perf::PAGE-FAULTS perf::MINOR-FAULTS");
  BOOST_TEST(about(set.measure(touching(500))[minor_faults], 500));

  const std::vector<UnavailableEvent> others = set.unavailable();
  BOOST_REQUIRE(others.size() == 3U);
  BOOST_TEST(others[0].name == "PAGE-FALTS");
  BOOST_TEST(says(others[0].availability.reason(), "Did you mean perf::PAGE-FAULTS?"));
  BOOST_TEST((others[1].availability.code() == PapiErrc::invalid_domain));
  BOOST_TEST((others[2].availability.code() == PapiErrc::bad_combination));
  BOOST_TEST(EventSet{faults}.unavailable().empty());
}

BOOST_AUTO_TEST_CASE(events_beyond_the_counters_are_left_out, *needs_pmu()) {
  EventSet set = EventSet::of_available(twelve_instruction_counters());
  BOOST_TEST(set.size() + set.unavailable().size() == 12U);
  BOOST_TEST((set.unavailable().at(0).availability.code() == PapiErrc::too_many_events));
  for (const long long count : set.measure([] { run_instructions(1'000'000); }).raw()) {
    BOOST_TEST(within(count, 1e6, 1.01e6));
  }
}

BOOST_AUTO_TEST_CASE(an_empty_set_runs_the_work_on_any_machine) {
  check_counts_nothing(EventSet::of_available({"NO_SUCH_EVENT", ""}));
}

BOOST_AUTO_TEST_CASE(a_container_that_forbids_counting_gives_an_empty_set, *needs_perf_event()) {
  forbid_perf_event_open(EPERM);
  EventSet set = EventSet::of_available({faults, "PAPI_TOT_INS"});
  BOOST_TEST(says(set.unavailable().at(1).availability.reason(), "seccomp"));
  check_counts_nothing(std::move(set));
}

BOOST_AUTO_TEST_CASE(an_empty_set_measures_without_papi) {
  BOOST_TEST(EventSet{}.measure([] {}).size() == 0U);
  BOOST_TEST(PAPI_is_initialized() == PAPI_NOT_INITED);
  library::shutdown();
  EventSet set = EventSet::of_available({faults});
  BOOST_TEST((set.unavailable().at(0).availability.code() == PapiErrc::not_initialized));
  BOOST_TEST(set.measure([] {}).size() == 0U);
}

BOOST_AUTO_TEST_CASE(an_empty_set_leaves_the_others_alone, *needs_perf_event()) {
  EventSet empty{Component::cpu()};
  EventSet set{faults};
  empty.measure([&] { BOOST_TEST(about(set.measure(touching(500))[0], 500)); });
  BOOST_TEST(within(set.measure([&] { empty.measure(touching(500)); })[0], 500, 900));
  BOOST_CHECK_THROW(empty.measure([] { throw std::range_error{"work"}; }), std::range_error);
  empty.add(faults);
  BOOST_TEST(about(empty.measure(touching(500))[0], 500));
}

BOOST_AUTO_TEST_SUITE_END()
