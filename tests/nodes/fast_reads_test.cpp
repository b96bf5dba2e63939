// Counters that PAPI reads from user space, as on most real machines: `tests/emulator/run
// --fast-reads`.

#include "profile/helpers.hpp"

BOOST_AUTO_TEST_SUITE(fast_reads)

using namespace papiary;
using namespace papiary::test;

auto needs_fast_reads() {
  return needs(
      [] {
        return has_pmu() && papi_says([] { return PAPI_get_component_info(0)->fast_counter_read; });
      },
      "PAPI does not read from user space here");
}

// More than 2^31, at which a read after PAPI_reset goes wrong.
constexpr long long many = 3'000'000'000;

template <class Number>
Verdict near(Number counted, long long expected) {
  return within(counted, static_cast<double>(expected), static_cast<double>(expected + 100'000));
}

BOOST_AUTO_TEST_CASE(a_count_is_right_after_a_reset_and_after_an_accumulation,
                     *needs_fast_reads()) {
  EventSet set{"PAPI_TOT_INS"};
  set.start();
  run_instructions(1'000'000);
  set.reset();
  run_instructions(many);
  Counts totals;
  set.accumulate(totals);
  BOOST_TEST(near(totals[0], many));
  set.reset();
  run_instructions(1'000'000);
  BOOST_TEST(near(set.stop()[0], 1'000'000));
}

BOOST_AUTO_TEST_CASE(a_region_is_right_around_a_set_that_is_reset, *needs_fast_reads()) {
  const Profiler profiler{"PAPI_TOT_INS"};
  EventSet set{"PAPI_TOT_INS"};
  set.start();
  {
    const Region region = profiler.region("long");
    set.reset();
    run_instructions(many);
  }
  BOOST_TEST(near(set.stop()[0], many));
  BOOST_TEST(near(found(profiler.report(), {"long"}, "PAPI_TOT_INS").sum, many));
}

BOOST_AUTO_TEST_CASE(a_multiplexed_region_is_right_beyond_two_billion, *needs_fast_reads()) {
  const std::vector<std::string> names = twelve_instruction_counters();
  const Profiler profiler{names, {.multiplex = Multiplex::kernel}};
  {
    const Region region = profiler.region("long");
    run_instructions(2 * many);
  }
  for (const std::string& name : names) {
    BOOST_TEST(within(found(profiler.report(), {"long"}, name).sum, 5.7e9, 6.3e9), name);
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(no_presets)

using namespace papiary;
using namespace papiary::test;

BOOST_AUTO_TEST_CASE(the_default_events_are_instructions_and_cycles,
                     *needs([] { return has_pmu() && !opens("PAPI_TOT_INS"); },
                            "it is for a CPU with counters and no presets")) {
  unsetenv("PAPI_EVENTS");
  const Profiler profiler = Profiler::from_environment();
  {
    const Region region = profiler.region("loop");
    run_instructions(1'000'000);
  }
  const Report report = profiler.report();
  BOOST_TEST(within(found(report, {"loop"}, "PAPI_TOT_INS").sum, 1e6, 1.1e6));
  BOOST_TEST(found(report, {"loop"}, "PAPI_TOT_CYC").sum > 0);

  // PAPI does the counting, and takes the event that stands in beside the preset.
  EventSet both{"PAPI_TOT_INS", "perf::INSTRUCTIONS"};
  BOOST_TEST(PAPI_num_events(both.native_handle()) == 2);
  const Counts counts = both.measure([] { run_instructions(1'000'000); });
  for (const long long count : counts.raw()) BOOST_TEST(within(count, 1e6, 1.1e6));
}

BOOST_AUTO_TEST_SUITE_END()
