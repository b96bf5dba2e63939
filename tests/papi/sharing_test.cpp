// Several sets on one thread. A host's counts include what its guests cost, such as building them.

#include <array>
#include <functional>

#include "papi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(sharing, *papiary::test::needs_perf_event())

using namespace papiary;
using namespace papiary::test;

// Whether a set of the application's own starts now.
bool c_interface_starts() {
  int set = PAPI_NULL;
  PAPI_create_eventset(&set);
  PAPI_add_named_event(set, faults);
  return PAPI_start(set) == PAPI_OK && PAPI_stop(set, nullptr) == PAPI_OK;
}

// The guest counts beside the host, and the other way round.
void check_both_count(const std::function<void(EventSet&)>& make_special) {
  std::array sets{EventSet{faults}, EventSet{faults}};
  make_special(sets[1]);
  for (const std::size_t host : {0U, 1U, 0U}) {
    sets[host].start();
    touch_pages(1000);
    BOOST_TEST(about(sets[1 - host].measure(touching(2000))[0], 2000));
    touch_pages(1000);
    BOOST_TEST(within(sets[host].stop()[0], 4000, 4900));
  }
}

BOOST_AUTO_TEST_CASE(a_nested_measure_counts_whether_or_not_it_brings_new_events) {
  for (const char* event : {faults, minor_faults}) {
    EventSet outer{task_clock, faults};
    EventSet inner{event};
    const Counts counts = outer.measure([&] {
      touch_pages(1000);
      BOOST_TEST(about(inner.measure(touching(500))[0], 500));
      touch_pages(200);
    });
    BOOST_TEST(within(counts[faults], 1700, 1900));
  }
}

BOOST_AUTO_TEST_CASE(lifetimes_cross_and_a_reset_touches_one_set) {
  EventSet first{faults};
  EventSet second{major_faults, minor_faults};
  std::array<long long, 2> values{};
  first.start();
  touch_pages(1000);
  second.start();
  touch_pages(2000);
  second.reset();
  touch_pages(4000);
  BOOST_TEST(within(first.stop()[0], 7000, 7300));
  first.add(task_clock);
  touch_pages(1000);
  second.read(values);
  BOOST_TEST(within(values[1], 5000, 5400));
  BOOST_TEST(about(first.measure(touching(1000))[faults], 1000));
  BOOST_TEST(within(second.stop()[minor_faults], 6000, 6700));
}

BOOST_AUTO_TEST_CASE(the_c_interface_starts_once_the_last_user_has_left, *needs_papi()) {
  EventSet first{faults};
  EventSet second{minor_faults};
  first.start();
  second.start();
  first.stop();
  BOOST_TEST(!c_interface_starts());
  second.stop();
  BOOST_TEST(c_interface_starts());
}

BOOST_AUTO_TEST_CASE(the_events_of_a_guest_that_has_gone_are_closed) {
  EventSet host{faults};
  host.start();
  const long before = open_descriptors();
  EventSet{task_clock, minor_faults}.measure(touching(500));
  BOOST_TEST(open_descriptors() == before);
  BOOST_TEST(within(host.stop()[0], 500, 900));
}

BOOST_AUTO_TEST_CASE(twenty_guests_in_turn_fit_beside_one_host, *needs_pmu()) {
  std::vector<EventSet> guests;
  for (const std::string& name : twelve_instruction_counters()) guests.emplace_back(Name{name});
  for (const std::string event : {"perf::INSTRUCTIONS", "perf::PERF_COUNT_HW_INSTRUCTIONS"}) {
    for (const char* user : {":u=1:k=0:mh=1", ":u=1:mh=1:k=0", ":k=0:u=1:mh=1", ":mh=1:u=1:k=0"}) {
      guests.emplace_back(Name{event + user});
    }
  }
  EventSet host{"PAPI_TOT_INS"};
  host.start();
  for (EventSet& guest : guests) {
    BOOST_TEST(within(guest.measure([] { run_instructions(10'000'000); })[0], 1e7, 1.001e7));
  }
  BOOST_TEST(within(host.stop()[0], 2e8, 2.05e8));
}

BOOST_AUTO_TEST_CASE(a_host_that_fills_the_counters_shares_its_events_and_no_more, *needs_pmu()) {
  const EventFit fit = fit_events(twelve_instruction_counters());
  EventSet host{fit.sets.at(0)};
  host.start();
  const auto loop = [] { run_instructions(100'000'000); };
  BOOST_TEST(within(EventSet{fit.sets.at(0)}.measure(loop)[0], 1e8, 1.001e8));

  EventSet other{fit.sets.at(1)};
  BOOST_TEST(refuses(PapiErrc::too_many_events, "EventSet made at", [&] { other.start(); }));
  loop();
  for (const long long count : host.stop().raw()) BOOST_TEST(within(count, 2e8, 2.1e8));
  BOOST_TEST(within(other.measure(loop)[0], 1e8, 1.001e8));
}

BOOST_AUTO_TEST_CASE(a_guest_that_runs_out_of_descriptors_leaves_the_host_counting) {
  EventSet host{faults};
  EventSet guest{task_clock, minor_faults};
  host.start();
  touch_pages(1000);
  {
    const DescriptorLimit limit{1};
    BOOST_TEST(refuses(PapiErrc::no_descriptors, "ulimit -n", [&] { guest.start(); }));
  }
  touch_pages(1000);
  BOOST_TEST(within(host.stop()[0], 2000, 2900));
}

BOOST_AUTO_TEST_CASE(a_set_of_another_domain_counts_in_its_own, *needs_kernel_domain()) {
  check_both_count([](EventSet& set) { set.set(opt::domain, Domain::user | Domain::kernel); });
  EventSet user{faults};
  EventSet kernel{faults};
  kernel.set(opt::domain, Domain::kernel);
  const Counts outer = user.measure([&] {
    const Counts inner = kernel.measure([] {
      touch_pages(1000);
      fill_pages_in_kernel(3000);
    });
    BOOST_TEST(about(inner[0], 3000));
  });
  BOOST_TEST(within(outer[0], 1000, 1900));
}

BOOST_AUTO_TEST_CASE(sets_with_other_options_count_side_by_side) {
  const int cpu = sched_getcpu();
  pin_to(cpu);
  check_both_count([](EventSet& set) { set.set(opt::inherit, true); });
  check_both_count([](EventSet& set) { set.set(opt::multiplex, Multiplex::kernel); });
  check_both_count([](EventSet& set) { set.set(opt::attach, getpid()); });
  check_both_count([&](EventSet& set) { set.set(opt::cpu, static_cast<unsigned>(cpu)); });
}

BOOST_AUTO_TEST_CASE(an_overflow_lets_others_count_and_needs_papis_set_itself, *needs_papi()) {
  const std::string place = "sharing_test.cpp:" + std::to_string(__LINE__ + 1);
  EventSet plain{faults};
  EventSet overflowing{faults};
  const Overflow overflow{overflowing, faults, 100, [](const OverflowSample&) noexcept {}};
  overflowing.start();
  BOOST_TEST(about(plain.measure(touching(1000))[0], 1000));
  BOOST_TEST(within(overflowing.stop()[0], 1000, 1900));

  plain.start();
  const auto error = thrown_by<PapiError>([&] { overflowing.start(); });
  BOOST_TEST((error.code() == PapiErrc::is_running && !overflowing.running()));
  BOOST_TEST((says(error.message(), place) && says(error, "an overflow")));
  touch_pages(1000);
  BOOST_TEST(within(plain.stop()[0], 1000, 1900));
}

BOOST_AUTO_TEST_CASE(a_set_that_does_not_fit_beside_another_domain_leaves_that_counting,
                     *needs_pmu() * needs_kernel_domain()) {
  const EventFit fit = fit_events(twelve_instruction_counters());
  EventSet guest{"PAPI_TOT_INS"};
  guest.set(opt::domain, Domain::user | Domain::kernel);
  EventSet host{fit.sets.at(0)};
  host.start();
  BOOST_TEST(refuses(PapiErrc::too_many_events, "EventSet made at", [&] { guest.start(); }));
  run_instructions(100'000'000);
  BOOST_TEST(within(host.stop()[0], 1e8, 1.05e8));
}

// Takes every counter of the CPU that this thread is on, as a system-wide monitor does.
class Monitor {
 public:
  Monitor() : Monitor{sched_getcpu()} {}
  explicit Monitor(int cpu) {
    pin_to(cpu);
    perf_event_attr event{};
    event.size = sizeof event;
    event.config = PERF_COUNT_HW_INSTRUCTIONS;
    event.pinned = 1;
    for (int& descriptor : descriptors_) {
      descriptor = static_cast<int>(syscall(SYS_perf_event_open, &event, -1, cpu, -1, 0));
    }
    sleep_times(2);
  }
  ~Monitor() {
    for (const int descriptor : descriptors_) close(descriptor);
  }

 private:
  std::array<int, 16> descriptors_{};
};

BOOST_AUTO_TEST_CASE(counters_that_the_kernel_takes_away_are_an_error_and_the_thread_counts_again,
                     *needs_pmu() * needs_whole_cpus()) {
  const auto lost = [](auto use) { return refuses(PapiErrc::counters_lost, "system-wide", use); };
  EventSet set{"PAPI_TOT_INS", "perf::INSTRUCTIONS:u=1"};
  EventSet guest{"PAPI_TOT_INS"};
  const long before = open_descriptors();
  set.start();
  {
    const Monitor monitor;
    BOOST_TEST(lost([&] { return set.read(); }));
    BOOST_TEST(lost([&] { set.stop(); }));
    BOOST_TEST(!set.running());
    BOOST_TEST(about(EventSet{faults}.measure(touching(500))[0], 500));
  }
  set.start();
  static_cast<void>(Monitor{});
  BOOST_TEST(within(guest.measure([] { run_instructions(1'000'000); })[0], 1e6, 1.01e6));
  BOOST_TEST(lost([&] { set.stop(); }));
  BOOST_TEST(within(set.measure([] { run_instructions(1'000'000); })[0], 1e6, 1.01e6));
  BOOST_TEST(open_descriptors() == before);
}

BOOST_AUTO_TEST_CASE(on_two_cpus_a_worker_that_loses_the_pmu_is_an_error,
                     *needs_pmu() * needs_whole_cpus() * needs_two_cpus()) {
  const auto work_on = [](int cpu) {
    on_another_thread([=] {
      pin_to(cpu);
      run_instructions(10'000'000);
    });
  };
  const Monitor monitor{1};
  pin_to(0);
  for (const auto option : {opt::inherit, opt::all_threads}) {
    EventSet set{"PAPI_TOT_INS"};
    set.set(option, true);
    BOOST_TEST(within(set.measure([&] { work_on(0); })[0], 1e7, 1.05e7));
    BOOST_TEST(refuses(PapiErrc::counters_lost, "system-wide",
                       [&] { return set.measure([&] { work_on(1); }); }));
  }
}

BOOST_AUTO_TEST_SUITE_END()
