#include <algorithm>

#include "papi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(discovery, *papiary::test::needs_perf_event())

using namespace papiary;
using namespace papiary::test;

template <class Info>
Info named(const std::vector<Info>& list, std::string_view name) {
  const auto found = std::ranges::find(list, name, &Info::name);
  BOOST_REQUIRE_MESSAGE(found != list.end(), name << " is not listed");
  return *found;
}

BOOST_AUTO_TEST_CASE(presets_are_listed_with_their_derivation) {
  const std::vector<EventInfo> all = presets();
  BOOST_TEST(all.size() >= 108U);
  BOOST_TEST(named(all, "PAPI_TOT_INS").description == "Instructions completed");
  BOOST_TEST(named(all, "PAPI_CSR_FAL").terms.empty());
  for (const EventInfo& preset : all) {
    const bool defined = PAPI_query_named_event(preset.name.c_str()) == PAPI_OK ||
                         says("PAPI_TOT_INS PAPI_TOT_CYC PAPI_BR_INS PAPI_BR_MSP", preset.name);
    BOOST_TEST(preset.terms.empty() == !defined, preset.name);
    if (preset.terms.size() > 1) BOOST_TEST(says(preset.derivation, "DERIVED_"));
  }
}

BOOST_AUTO_TEST_CASE(native_events_are_listed_the_same_each_time) {
  const std::vector<EventInfo> all = native_events(Component::cpu());
  BOOST_TEST(named(all, task_clock).units == "ns");
  BOOST_TEST(named(all, faults).description == describe("page-faults").description);
  BOOST_TEST(bool(probe("page-faults:u=1")));
  BOOST_TEST(native_events(Component::cpu()).size() == all.size());
}

BOOST_AUTO_TEST_CASE(an_alias_that_was_looked_up_still_opens_after_a_listing) {
  const Event alias{faults};
  BOOST_TEST(!native_events(Component::cpu()).empty());
  BOOST_TEST(about(EventSet{alias}.measure(touching(500))[0], 500));
}

BOOST_AUTO_TEST_CASE(each_event_lists_its_own_qualifiers) {
  for (int round = 0; round < 2; ++round) {
    BOOST_TEST(named(qualifiers(faults), "k").takes_value);
    BOOST_TEST(says(named(qualifiers(task_clock), "u").description, "user level"));
    BOOST_TEST(!named(qualifiers("perf_count_hw_cache_l1d"), "READ").takes_value);
  }
  BOOST_TEST(qualifiers("PAPI_TOT_INS").empty());
  BOOST_TEST(refuses(PapiErrc::no_event, "Did you mean", [] { return qualifiers("PAGE-FOLTS"); }));
}

BOOST_AUTO_TEST_CASE(probe_tells_listed_from_opens_as_the_c_interface_does, *needs_papi()) {
  const auto by_c = [](const char* event) { return std::pair{event, opens(event)}; };
  for (const auto& [event, opened] : {std::pair{+"PAPI_TOT_INS", has_pmu()}, by_c("PAPI_CSR_FAL"),
                                      by_c("perf::CYCLES"), by_c(faults)}) {
    BOOST_TEST(!describe(event).description.empty());
    BOOST_TEST(bool(probe(event)) == opened, event);
  }
}

BOOST_AUTO_TEST_CASE(fitting_drops_repeats_and_explains_the_rest) {
  const EventFit fit = fit_events({faults, "NO_SUCH_EVENT", "page-faults", task_clock});
  BOOST_REQUIRE(fit.sets.size() == 1U);
  BOOST_TEST(names_of(fit.sets[0]) == "perf::PAGE-FAULTS perf::TASK-CLOCK");
  BOOST_REQUIRE(fit.unavailable.size() == 1U);
  BOOST_TEST(fit.unavailable[0].name == "NO_SUCH_EVENT");
  BOOST_TEST((fit.unavailable[0].availability.code() == PapiErrc::no_event));
}

BOOST_AUTO_TEST_CASE(more_events_than_counters_are_split_into_sets_that_count, *needs_pmu()) {
  const EventFit fit = fit_events(twelve_instruction_counters());
  BOOST_TEST(fit.sets.size() >= 2U);
  int right = 0;
  for (const std::vector<Event>& events : fit.sets) {
    const Counts counts = EventSet{events}.measure([] { run_instructions(2'000'000); });
    for (const long long count : counts.raw()) right += within(count, 2e6, 2.01e6) ? 1 : 0;
  }
  BOOST_TEST(right == 12);
}

BOOST_AUTO_TEST_CASE(events_for_different_cpus_are_fitted_into_different_sets) {
  BOOST_TEST(fit_events({faults, "minor-faults:cpu=0", task_clock}).sets.size() == 2U);
}

BOOST_AUTO_TEST_SUITE_END()
