#include <array>
#include <csignal>
#include <memory>
#include <optional>

#include "papi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(overflow, *papiary::test::needs_papi())

using namespace papiary;
using namespace papiary::test;

// Counts the calls that name the right event.
struct Listener {
  Listener(EventSet& set, const char* name, int threshold,
           OverflowMode mode = OverflowMode::hardware)
      : subscription{set, name, threshold,
                     [this, event = Event{name}](const OverflowSample& sample) noexcept {
                       if (sample.event == event) ++calls;
                       address = sample.address;
                     },
                     mode} {}

  int take() { return calls.exchange(0); }

  std::atomic<int> calls{0};
  std::atomic<const void*> address{nullptr};
  Overflow subscription;
};

BOOST_AUTO_TEST_CASE(a_threshold_of_100_gives_10_calls_for_1000_faults_in_each_run) {
  EventSet set{faults};
  Listener listener{set, faults, 100};
  for (int run = 0; run < 3; ++run) {
    BOOST_TEST(about(set.measure(touching(1000))[0], 1000));
    BOOST_TEST(listener.take() == 10);
  }
  const auto* const function = reinterpret_cast<const char*>(touch_pages);
  BOOST_TEST(within(static_cast<const char*>(listener.address.load()) - function, 0, 1000));
}

BOOST_AUTO_TEST_CASE(two_events_have_their_own_handlers_and_one_may_end) {
  EventSet set{faults, minor_faults};
  std::optional<Listener> first{std::in_place, set, faults, 300};
  Listener second{set, minor_faults, 700};
  set.measure(touching(3250));
  BOOST_TEST(first->take() == 10);
  BOOST_TEST(second.take() == 4);

  first.reset();
  set.measure(touching(3250));
  BOOST_TEST(second.take() == 4);
  set.remove(faults);
}

BOOST_AUTO_TEST_CASE(a_subscription_follows_its_set_through_rebuilds_and_moves) {
  EventSet set{task_clock, faults};
  Listener listener{set, faults, 100};
  set.remove(task_clock);
  set.set(opt::domain, Domain::user);
  set.add(major_faults);
  EventSet moved = std::move(set);
  moved.measure(touching(1000));
  BOOST_TEST(listener.take() == 10);
  BOOST_TEST(refuses(PapiErrc::conflict, "End that first", [&] { moved.remove(faults); }));
}

BOOST_AUTO_TEST_CASE(either_the_set_or_the_subscription_may_end_while_it_runs) {
  std::optional<EventSet> set{{faults}};
  std::atomic<int> calls{0};
  const auto count = [&](const OverflowSample&) noexcept { ++calls; };
  std::optional<Overflow> subscription{std::in_place, *set, faults, 100, count};
  set->start();
  touch_pages(500);
  subscription.reset();
  touch_pages(500);
  BOOST_TEST(about(set->stop()[0], 1000));
  BOOST_TEST(calls == 5);

  subscription.emplace(*set, faults, 100, count);
  set->start();
  set.reset();
  touch_pages(500);
  BOOST_TEST(calls == 5);
}

BOOST_AUTO_TEST_CASE(the_handler_is_destroyed_with_its_subscription) {
  EventSet set{faults};
  const auto held = std::make_shared<int>();
  std::optional<Overflow> subscription{std::in_place, set, faults, 100,
                                       [held](const OverflowSample&) noexcept {}};
  set.start();
  BOOST_TEST(held.use_count() == 2);
  subscription.reset();
  BOOST_TEST(held.use_count() == 1);
  touch_pages(500);
  BOOST_TEST(about(set.stop()[0], 500));
}

BOOST_AUTO_TEST_CASE(two_threads_each_get_their_own_calls) {
  std::array<int, 2> calls{};
  on_threads(2, [&](std::size_t i) {
    EventSet set{faults};
    Listener listener{set, faults, 200};
    for (int run = 0; run < 10; ++run) set.measure(touching(i == 0 ? 1000 : 3000));
    calls[i] = listener.take();
  });
  BOOST_TEST(calls[0] == 50);
  BOOST_TEST(calls[1] == 150);
}

BOOST_AUTO_TEST_CASE(a_set_that_is_destroyed_from_afar_frees_its_counters_at_the_next_start) {
  std::optional<EventSet> set{{faults}};
  const Listener listener{*set, faults, 100};
  set->start();
  on_another_thread([&] { set.reset(); });
  touch_pages(300);
  BOOST_TEST(about(EventSet{faults}.measure(touching(500))[0], 500));
}

BOOST_AUTO_TEST_CASE(a_software_overflow_fires_in_the_second_run_too) {
  // The kernel's CPU timers miss ticks on a busy machine.
  library::set(opt::itimer, {.clock = ItimerClock::real});
  EventSet set{task_clock};
  Listener listener{set, task_clock, 20'000'000, OverflowMode::software};
  for (int run = 0; run < 2; ++run) {
    set.measure([] { spin_milliseconds(210); });
    BOOST_TEST(within(listener.take(), 4, 20));
  }
}

BOOST_AUTO_TEST_CASE(what_cannot_overflow_is_refused_and_the_set_counts_on) {
  EventSet set{faults, task_clock};
  const auto listen = [&](auto... arguments) {
    return [=, &set] { const Listener refused{set, arguments...}; };
  };
  BOOST_TEST(refuses(PapiErrc::no_event, "none of the events", listen(switches, 1)));
  BOOST_TEST(refuses(PapiErrc::invalid_argument, "threshold", listen(faults, 0)));
  Listener listener{set, faults, 100};
  BOOST_TEST(refuses(PapiErrc::conflict, "already", listen(faults, 5)));
  BOOST_TEST(refuses(PapiErrc::bad_combination, "same OverflowMode",
                     listen(task_clock, 5, OverflowMode::software)));
  set.measure(touching(1000));
  BOOST_TEST(listener.take() == 10);
}

BOOST_AUTO_TEST_CASE(the_applications_signal_handler_is_not_replaced) {
  const int number = Component::cpu().get(opt::component_info).overflow_signal;
  void (*const own)(int) = [](int) {};
  std::signal(number, own);
  EventSet set{faults};
  BOOST_TEST(refuses(PapiErrc::conflict, "has a handler", [&] { Listener{set, faults, 100}; }));
  BOOST_TEST((std::signal(number, SIG_DFL) == own));
}

BOOST_AUTO_TEST_CASE(an_event_overflows_and_reads_right_wherever_it_stands) {
  EventSet set{task_clock, major_faults, faults, "perf::PERF_COUNT_SW_PAGE_FAULTS_MAJ"};
  Listener listener{set, faults, 100};
  std::array<long long, 4> values{};
  set.start();
  touch_pages(1000);
  set.read(values);
  const Counts counts = set.stop();
  BOOST_TEST(listener.take() == 10);
  BOOST_TEST(about(values[2], 1000));
  BOOST_TEST(about(counts[2], 1000));
  BOOST_TEST((counts[0] > 10'000 && counts[1] < 10 && counts[3] < 10));
  BOOST_TEST(
      refuses(PapiErrc::bad_combination, "a clock", [&] { Listener{set, task_clock, 1000}; }));
}

BOOST_AUTO_TEST_CASE(a_subscription_that_ended_before_the_start_leaves_no_trace) {
  EventSet set{task_clock, faults};
  static_cast<void>(Listener{set, faults, 100});
  BOOST_TEST(about(set.measure(touching(1000))[1], 1000));
}

BOOST_AUTO_TEST_CASE(a_blocked_signal_is_an_error_and_not_a_silent_handler) {
  sigset_t all;
  sigfillset(&all);
  EventSet set{faults};
  const Listener listener{set, faults, 100};
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  BOOST_TEST(refuses(PapiErrc::conflict, "this thread blocks", [&] { set.start(); }));
}

BOOST_AUTO_TEST_SUITE_END()

// A suite of its own, so that a machine without a PMU is told that as the reason for the skip.
BOOST_AUTO_TEST_SUITE(hardware_overflow, *papiary::test::needs_pmu())

using namespace papiary;
using namespace papiary::test;

BOOST_AUTO_TEST_CASE(a_hardware_event_overflows, *needs_papi()) {
  EventSet set{"PAPI_TOT_INS"};
  overflow::Listener listener{set, "PAPI_TOT_INS", 5'000'000};
  set.measure([] { run_instructions(102'000'000); });
  BOOST_TEST(within(listener.take(), 3, 20));
  BOOST_TEST(refuses(PapiErrc::bad_combination, "overflow", [&] { set.set(opt::inherit, true); }));
}

BOOST_AUTO_TEST_SUITE_END()
