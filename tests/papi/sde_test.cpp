// Software-defined events count exactly, even where perf_event is disabled.

#include "papiary/sde.hpp"

#include <array>
#include <optional>
#include <sstream>

#include "papi/model.hpp"

BOOST_AUTO_TEST_SUITE(sde_absent)

using namespace papiary;
using namespace papiary::test;

static_assert(SdeValue<long long> && SdeValue<double> && !SdeValue<int>);

BOOST_AUTO_TEST_CASE(a_papi_without_the_component_says_so) {
  const bool built_in = PAPI_disable_component_by_name("sde") == PAPI_OK;
  BOOST_TEST(refuses(built_in ? PapiErrc::component_disabled : PapiErrc::no_component, "sde",
                     [] { return SdeCounter<>{"lib", "x"}; }));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(sde, *papiary::test::needs_sde())

using namespace papiary;
using namespace papiary::test;

template <class Gauge>
concept TakesAFraction = requires(Gauge gauge) { gauge.set(0.25); };
static_assert(TakesAFraction<SdeGauge<double>> && !TakesAFraction<SdeGauge<std::int64_t>>);

BOOST_AUTO_TEST_CASE(random_calls_match_a_model_exactly) {
  std::array counters{SdeCounter<>{"lib", "a"}, SdeCounter<>{"lib", "b"}, SdeCounter<>{"lib", "c"},
                      SdeCounter<>{"other", "a"}};
  KnownEvents known{{}, {}, 0};
  for (long long weight = 1; const auto& counter : counters) {
    known.weights[counter.event().name()] = weight *= 7;
  }
  known.work = [&](int units) {
    for (auto& counter : counters) counter.add(units * known.weights.at(counter.event().name()));
  };
  for (unsigned seed = 1; seed <= 20; ++seed) {
    BOOST_TEST_CONTEXT("seed " << seed) Model{known, seed}.run(400);
  }
}

BOOST_AUTO_TEST_CASE(floating_point_counts_read_as_what_they_are) {
  SdeCounter<double> work{"lib", "work"};
  SdeGauge<double> level{"lib", "level"};
  work.add(100);
  EventSet set{work.event(), level.event()};
  Counts totals;
  level.set(8);
  set.start();
  work.add(0.25);
  set.accumulate(totals);
  work.add(1.5);
  set.accumulate(totals);
  work.add(-2.5);
  level.set(1e-9);
  const Counts counts = set.stop();
  BOOST_TEST(totals.as<double>("lib::work") == 1.75);
  BOOST_TEST(totals.as<double>("level") == 8);
  BOOST_TEST(counts.as<double>("work") == -2.5);
  BOOST_TEST(counts.as<double>("level") == 1e-9);
  BOOST_TEST(refuses(PapiErrc::invalid_argument, "as<double>", [&] { return counts["work"]; }));

  std::ostringstream text;
  text << counts;
  BOOST_TEST(text.str() == "sde:::lib::work: -2.5\nsde:::lib::level: 1e-09");
}

BOOST_AUTO_TEST_CASE(a_negative_count_is_not_read_as_unsigned) {
  SdeCounter<> balance{"lib", "balance"};
  const Counts counts = EventSet{balance.event()}.measure([&] { balance.add(-3); });
  BOOST_TEST(counts[0] == -3);
  BOOST_CHECK_THROW(static_cast<void>(counts.as<unsigned long long>(0)), PapiError);
}

BOOST_AUTO_TEST_CASE(counters_that_were_registered_without_papiary_read_right) {
  static long long whole = 0;
  static double real = 0;
  void* const library = papi_sde_init("c");
  papi_sde_register_counter(library, "whole", PAPI_SDE_DELTA, PAPI_SDE_long_long, &whole);
  papi_sde_register_counter(library, "real", PAPI_SDE_DELTA, PAPI_SDE_double, &real);
  const Counts counts = EventSet{"sde:::c::whole", "c::REAL"}.measure([] {
    whole += 7;
    real += 0.5;
  });
  BOOST_TEST(counts["whole"] == 7);
  BOOST_TEST(counts.as<double>("real") == 0.5);
}

BOOST_AUTO_TEST_CASE(a_misspelt_name_is_an_error_and_not_minus_one) {
  const SdeCounter<> steps{"solver", "steps"};
  for (int round = 0; round < 2; ++round) {
    BOOST_TEST(refuses(PapiErrc::no_event, "mean sde:::solver::steps?",
                       [] { return EventSet{"sde:::solver::step"}; }));
  }
  BOOST_TEST(Event{" SDE:::Solver::Steps "}.name() == "sde:::solver::steps");
}

BOOST_AUTO_TEST_CASE(a_counter_is_listed_while_it_lives_and_its_name_can_be_used_again) {
  std::optional<SdeCounter<>> steps{std::in_place, "lib", "steps", SdeOptions{"Steps taken"}};
  BOOST_TEST(native_events(Component{"sde"}).at(0).description == "Steps taken");
  BOOST_TEST(refuses(PapiErrc::conflict, "exists", [] { return SdeCounter<>{"lib", "STEPS"}; }));

  EventSet set{steps->event()};
  set.start();
  steps->add(5);
  steps.reset();
  BOOST_TEST(set.stop()[0] == 5);
  BOOST_TEST(native_events(Component{"sde"}).empty());
  BOOST_TEST(refuses(PapiErrc::no_event, "steps", [&] { set.start(); }));
  BOOST_TEST(
      refuses(PapiErrc::conflict, "another type", [] { return SdeGauge<>{"lib", "steps"}; }));

  steps.emplace("lib", "steps");
  BOOST_TEST(set.measure([&] { steps->add(2); })[0] == 2);
}

BOOST_AUTO_TEST_CASE(a_name_that_could_not_be_typed_in_a_list_is_refused) {
  for (const char* name : {"a:b", "a,b", "a=instant", "a\nb", " "}) {
    BOOST_CHECK_THROW((SdeCounter<>{"lib", name}), PapiError);
  }
}

BOOST_AUTO_TEST_CASE(a_running_set_counts_on_from_what_is_written) {
  SdeCounter<> steps{"lib", "steps"};
  steps.add(30);
  EventSet set{steps.event()};
  BOOST_TEST(refuses(PapiErrc::not_running, "Start", [&] { set.write(std::array{1LL}); }));
  set.start();
  BOOST_TEST(refuses(PapiErrc::invalid_argument, "2 values for 1",
                     [&] { set.write(std::array{1LL, 2LL}); }));
  set.write(std::array{1000LL});
  steps.add(5);
  BOOST_TEST(set.read()[0] == 1005);
  BOOST_TEST(set.stop()[0] == 1005);
  BOOST_TEST(set.measure([&] { steps.add(2); })[0] == 2);
}

BOOST_AUTO_TEST_CASE(threads_add_at_once_while_sets_come_and_go_and_nothing_is_lost) {
  SdeCounter<> steps{"lib", "steps"};
  const SdeCounter<> other{"lib", "other"};
  EventSet set{steps.event()};
  set.start();
  {
    const std::jthread adder{[&] {
      for (int i = 0; i < 1'000'000; ++i) steps.add();
    }};
    for (int i = 0; i < 20; ++i) EventSet{other.event(), steps.event()}.measure([] {});
  }
  on_another_thread(
      [&] { BOOST_TEST(EventSet{steps.event()}.measure([&] { steps.add(7); })[0] == 7); });
  BOOST_TEST(set.stop()[0] == 1'000'007);
}

BOOST_AUTO_TEST_CASE(sums_and_levels_that_were_registered_without_papiary_are_shared) {
  static long long sum = 50;
  static long long level = 9;
  void* const library = papi_sde_init("c");
  papi_sde_register_counter(library, "sum", PAPI_SDE_DELTA, PAPI_SDE_long_long, &sum);
  papi_sde_register_counter(library, "level", PAPI_SDE_INSTANT, PAPI_SDE_long_long, &level);
  EventSet host{"c::sum", "c::level"};
  EventSet guest{"c::level", "c::sum"};
  host.start();
  sum += 10;
  guest.start();
  sum += 200;
  guest.reset();
  sum += 3000;
  level = 4;
  const Counts inside = guest.stop();
  BOOST_TEST((inside["sum"] == 3000 && inside["level"] == 4));
  on_another_thread(
      [&] { BOOST_TEST(refuses(PapiErrc::is_running, "one zero point", [&] { guest.start(); })); });
  const Counts outside = host.stop();
  BOOST_TEST((outside["sum"] == 3210 && outside["level"] == 4));
}

BOOST_AUTO_TEST_CASE(a_write_that_would_change_the_counts_of_another_set_is_refused) {
  SdeCounter<> steps{"lib", "steps"};
  EventSet host{steps.event()};
  EventSet guest{steps.event()};
  const auto write = [&] { guest.measure([&] { guest.write(std::array{1000LL}); }); };
  host.start();
  steps.add(5);
  BOOST_TEST(refuses(PapiErrc::is_running, "a write", write));
  on_another_thread([&] { BOOST_TEST(refuses(PapiErrc::is_running, "another thread", write)); });
  BOOST_TEST(host.stop()[0] == 5);
}

BOOST_AUTO_TEST_CASE(a_counter_that_has_ended_under_one_set_keeps_no_other_out) {
  std::optional<SdeCounter<>> gone{std::in_place, "lib", "gone"};
  SdeCounter<> steps{"lib", "steps"};
  EventSet host{gone->event()};
  host.start();
  gone->add(3);
  gone.reset();
  BOOST_TEST(EventSet{steps.event()}.measure([&] { steps.add(2); })[0] == 2);
  BOOST_TEST(host.stop()[0] == 3);
}

BOOST_AUTO_TEST_CASE(options_that_the_component_would_ignore_are_refused) {
  const SdeCounter<> steps{"lib", "steps"};
  EventSet set{steps.event()};
  const auto refused = [&](auto option, auto value) {
    return refuses(PapiErrc::not_supported, "sde has no", [&] { set.set(option, value); });
  };
  BOOST_TEST(refused(opt::inherit, true));
  BOOST_TEST(refused(opt::attach, getpid()));
  BOOST_TEST(refused(opt::multiplex, Multiplex::kernel));
  BOOST_TEST(refuses(PapiErrc::not_supported, "only the CPU",
                     [&] { return Sampler{set, steps.event(), 10}; }));
}

BOOST_AUTO_TEST_CASE(two_components_run_side_by_side_but_not_in_one_set, *needs_perf_event()) {
  SdeCounter<> steps{"lib", "steps"};
  EventSet own{steps.event()};
  EventSet cpu{faults};
  BOOST_TEST(refuses(PapiErrc::mixed_components, "one set for each", [&] { own.add(faults); }));
  BOOST_TEST(fit_events({faults, steps.event(), task_clock}).sets.size() == 2U);
  own.start();
  cpu.start();
  steps.add(3);
  touch_pages(500);
  BOOST_TEST(about(cpu.stop()[0], 500));
  BOOST_TEST(own.stop()[0] == 3);
}

BOOST_AUTO_TEST_CASE(a_set_holds_40_and_refuses_the_next) {
  std::vector<SdeCounter<>> counters;
  for (int i = 0; i < 41; ++i) counters.emplace_back("lib", "c" + std::to_string(i));
  EventSet set;
  for (const SdeCounter<>& counter : std::span{counters}.first(40)) set.add(counter.event());
  BOOST_TEST(refuses(PapiErrc::too_many_events, "the 40", [&] { set.add(counters[40].event()); }));
  BOOST_TEST(set.measure([&] { counters[39].add(3); })[39] == 3);
}

BOOST_AUTO_TEST_CASE(an_unsigned_count_reads_as_what_it_is) {
  // No component that the tests have is unsigned, so this counter is declared to be.
  SdeCounter<> bits{"lib", "bits"};
  detail::record_for(detail::Lock{}, bits.event().name()).type = DataType::unsigned_integer;
  const Counts counts = EventSet{bits.event()}.measure([&] { bits.add(-1); });
  BOOST_TEST(counts.as<unsigned long long>(0) == ULLONG_MAX);
  BOOST_TEST(counts.as<double>(0) == 0x1p64);
  BOOST_CHECK_THROW(counts[0], PapiError);
  BOOST_TEST((std::ostringstream{} << counts).str() == "sde:::lib::bits: 18446744073709551615");
}

BOOST_AUTO_TEST_SUITE_END()
