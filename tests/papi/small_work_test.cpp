#include <algorithm>
#include <array>
#include <cstdint>
#include <sstream>

#include "papi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(small_work, *papiary::test::needs_perf_event())

using namespace papiary;
using namespace papiary::test;

constexpr const char* instructions = "PAPI_TOT_INS";

// It has no side effect, and each turn needs the one before.
inline std::uint64_t scrambled(std::uint64_t x, int turns) {
  for (int turn = 0; turn < turns; ++turn) x = (x ^ (x >> 7U)) * 0x9e3779b97f4a7c15U;
  return x;
}

// Calls `check` with work of 100,000 turns, whose result nobody uses, in each way to hand it out.
void with_dropped_results(const auto& check) {
  std::uint64_t x = 5;
  check([&] { return scrambled(x, 100'000); });
  check([x] { return scrambled(x, 100'000); });
  check([&] { return static_cast<double>(scrambled(x, 100'000)); });
  check([&] { return std::array{x, x, scrambled(x, 100'000)}; });
  check([&] { x = scrambled(x, 100'000); });
  check([&]() -> const std::uint64_t& { return x = scrambled(x, 100'000); });
  check([&] { return std::make_unique<std::uint64_t>(scrambled(x, 100'000)); });
}

BOOST_AUTO_TEST_CASE(a_dropped_result_still_takes_its_instructions, *needs_pmu()) {
  EventSet set{instructions};
  with_dropped_results([&](auto work) {
    BOOST_TEST(set.measure(work)[0] >= 300'000);
    BOOST_TEST(measure_repeatedly(instructions, work, {.repeats = 3}).min(instructions) >= 300'000);
  });
}

// No CPU multiplies in less than 0.3 ns.
BOOST_AUTO_TEST_CASE(a_dropped_result_still_takes_its_time) {
  EventSet set{task_clock};
  with_dropped_results([&](auto work) {
    BOOST_TEST(set.measure(work)[0] >= 30'000);
    BOOST_TEST(measure_repeatedly(task_clock, work, {.repeats = 5}).median(task_clock) >= 30'000);
  });
}

// Without the optimiser, the calls of the two kinds of work differ by more.
#ifdef __OPTIMIZE__
constexpr double slack = 3;
#else
constexpr double slack = 100;
#endif

BOOST_AUTO_TEST_CASE(a_loop_of_10_turns_gives_its_instructions, *needs_pmu()) {
  const RepeatedCounts loop = measure_repeatedly(instructions, [] { run_instructions(20); });
  BOOST_TEST(within(loop.min(instructions), 20 - slack, 20 + slack));
  BOOST_TEST(within(loop.median(instructions), 20 - slack, 20 + slack));
  BOOST_TEST(measure_repeatedly(instructions, [] {}).median(instructions) == 0);
}

std::vector<std::string> twenty_instruction_counters() {
  std::vector<std::string> names = twelve_instruction_counters();
  for (const char* host : {":mh=1", ":mh=1:k=0", ":k=0:mh=1", ":k=0"}) {
    names.push_back(std::string{"perf::INSTRUCTIONS"} + host);
    names.push_back(std::string{"perf::PERF_COUNT_HW_INSTRUCTIONS"} + host);
  }
  return names;
}

void check_twenty_events() {
  const RepeatedCounts counts = measure_repeatedly(twenty_instruction_counters(),
                                                   [] { run_instructions(2000); }, {.repeats = 9});
  BOOST_TEST(counts.events().size() == 20U);
  for (const Event& event : counts.events()) {
    BOOST_TEST(within(counts.median(event), 2000 - slack, 2000 + slack), event);
  }
}

BOOST_AUTO_TEST_CASE(more_events_than_counters_are_exact, *needs_pmu()) {
  BOOST_TEST(fit_events(twenty_instruction_counters()).sets.size() > 1U);
  check_twenty_events();
}

BOOST_AUTO_TEST_CASE(the_passes_make_do_with_the_counters_that_are_left, *needs_pmu()) {
  EventSet host{instructions, "PAPI_TOT_CYC", "perf::CYCLES"};
  host.start();
  check_twenty_events();
  BOOST_TEST(host.stop()[instructions] > 4 * 10 * 2000);
}

BOOST_AUTO_TEST_CASE(with_no_counter_left_the_holder_is_named, *needs_pmu()) {
  const EventFit fit = fit_events(twenty_instruction_counters());
  EventSet host{fit.sets.at(0)};
  host.start();
  BOOST_TEST(refuses(PapiErrc::too_many_events, "small_work_test.cpp",
                     [&] { return measure_repeatedly(fit.sets.at(1).at(0), [] {}); }));
  BOOST_TEST(host.stop()[0] > 0);
}

BOOST_AUTO_TEST_CASE(the_first_call_is_not_counted) {
  const std::array pages{5000, 300, 100, 900, 200, 400};
  std::size_t calls = 0;
  const RepeatedCounts counts = measure_repeatedly(
      {task_clock, faults}, [&] { touch_pages(pages.at(calls++)); }, {.repeats = 5});
  BOOST_TEST(calls == pages.size());
  BOOST_TEST(about_net(counts.min(faults), 100));
  BOOST_TEST(about_net(counts.median("page-faults"), 300));
  BOOST_TEST(about_net(counts.max(faults), 900));
}

BOOST_AUTO_TEST_CASE(an_event_that_is_named_twice_counts_once) {
  const RepeatedCounts counts =
      measure_repeatedly({"page-faults", task_clock, faults}, touching(10), {.repeats = 1});
  BOOST_TEST(names_of(counts.events()) == "perf::PAGE-FAULTS perf::TASK-CLOCK");
  BOOST_TEST(refuses(PapiErrc::no_event, faults, [&] { return counts.min(major_faults); }));
}

BOOST_AUTO_TEST_CASE(what_cannot_be_measured_is_refused_before_the_work_runs) {
  int calls = 0;
  const auto refused = [&](PapiErrc cause, const char* words, const std::vector<Name>& names,
                           int repeats = 1) {
    return refuses(cause, words, [&] {
      return measure_repeatedly(names, [&] { ++calls; }, {.repeats = repeats});
    });
  };
  BOOST_TEST(refused(PapiErrc::invalid_argument, "no event", {}));
  BOOST_TEST(refused(PapiErrc::no_event, "measure_repeatedly: ", {faults, "PAGE-FALTS"}));
  BOOST_TEST(refused(PapiErrc::invalid_domain, "would read 0", {faults, "page-faults:u=0"}));
  BOOST_TEST(refused(PapiErrc::invalid_argument, "repeats is 0", {faults}, 0));
  BOOST_TEST(refused(PapiErrc::invalid_argument, "1000000", {faults}, 1'000'001));
  BOOST_TEST(calls == 0);
}

BOOST_AUTO_TEST_CASE(each_call_gets_a_fresh_input_and_the_set_up_is_not_counted) {
  struct Pages {
    long long untouched = 300;
    std::unique_ptr<int> only_moves;
  };
  const auto set_up = [] { return touch_pages(2000), Pages{}; };
  const auto by_reference = [](auto& pages) { touch_pages(std::exchange(pages.untouched, 1)); };
  const auto by_value = [](Pages pages) { touch_pages(pages.untouched); };
  const std::vector events{faults};
  for (const RepeatedCounts& counts :
       {measure_repeatedly(faults, set_up, by_reference, {.repeats = 5}),
        measure_repeatedly({faults}, set_up, by_value, {.repeats = 5}),
        measure_repeatedly(events, touching(2000), touching(300), {.repeats = 5})}) {
    BOOST_TEST(about_net(counts.median(faults), 300));
  }
}

BOOST_AUTO_TEST_CASE(sorting_with_a_set_up_counts_what_the_first_sort_does, *needs_pmu()) {
  std::vector<std::uint64_t> unsorted(2000);
  for (std::size_t i = 0; i < unsorted.size(); ++i) unsorted[i] = scrambled(i, 3);
  const auto sort = [](std::vector<std::uint64_t>& values) { std::ranges::sort(values); };
  std::vector<std::uint64_t> copy = unsorted;
  const auto first = EventSet{instructions}.measure([&] { sort(copy); }).as<double>(0);
  const RepeatedCounts counts = measure_repeatedly(instructions, [&] { return unsorted; }, sort);
  BOOST_TEST(within(counts.median(instructions), 0.97 * first, 1.01 * first));
}

BOOST_AUTO_TEST_CASE(the_overhead_is_the_one_that_the_table_prints) {
  const RepeatedCounts counts = measure_repeatedly(task_clock, [] {}, {.repeats = 5});
  BOOST_TEST(counts.overhead("task-clock") > 0);
  const auto whole = static_cast<long long>(counts.overhead(task_clock));
  BOOST_TEST(says(printed(counts), std::to_string(whole) + "  perf::TASK-CLOCK"));
}

BOOST_AUTO_TEST_CASE(work_that_throws_leaves_the_counters_free, *needs_papi()) {
  BOOST_CHECK_THROW(
      static_cast<void>(measure_repeatedly(faults, [] { throw std::range_error{"work"}; })),
      std::range_error);
  int own = PAPI_NULL;
  BOOST_TEST(PAPI_create_eventset(&own) == PAPI_OK);
  BOOST_TEST(PAPI_add_named_event(own, faults) == PAPI_OK);
  BOOST_TEST(PAPI_start(own) == PAPI_OK);
}

BOOST_AUTO_TEST_SUITE_END()
