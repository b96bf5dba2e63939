// papiary inside a library, under a host that calls PAPI itself.

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <optional>

#include "papi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(guest, *papiary::test::needs_perf_event())

using namespace papiary;
using namespace papiary::test;

// Where PAPI 7.0 finds uncore counters, as on a Xeon, a restart crashes it, in a C program too.
struct Restartable {
  Restartable() { library::disable_component("perf_event_uncore"); }
};

void restart_papi() {
  PAPI_shutdown();
  BOOST_REQUIRE(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
}

// They take all the numbers that papiary's sets had before a restart.
std::vector<int> many_raw_sets() {
  std::vector<int> sets(8);
  for (int& set : sets) set = raw_set();
  return sets;
}

BOOST_FIXTURE_TEST_CASE(a_stopped_set_counts_right_after_the_hosts_restart_of_papi, Restartable) {
  EventSet set{major_faults, faults};
  for (int restart = 0; restart < 3; ++restart) {
    BOOST_TEST(about(set.measure(touching(500))[faults], 500));
    restart_papi();
  }
  set.add(minor_faults);
  BOOST_TEST(about(set.measure(touching(500))[minor_faults], 500));
}

BOOST_FIXTURE_TEST_CASE(a_running_set_never_reads_or_stops_the_hosts_new_sets, Restartable,
                        *needs_papi()) {
  EventSet set{major_faults};
  set.start();
  restart_papi();
  const std::vector<int> theirs = many_raw_sets();
  for (const int own : {theirs[0], theirs[1], theirs[2]}) {
    PAPI_start(own);
    touch_pages(300);
    std::array<long long, 1> raw{};
    BOOST_TEST(refuses(PapiErrc::no_event_set, "starts it again", [&] { set.read(raw); }));
    BOOST_TEST(!set.running());
    if (own == theirs[2]) {
      BOOST_TEST(refuses(PapiErrc::no_event_set, "starts it again", [&] { set.stop(); }));
    }
    BOOST_TEST(PAPI_stop(own, raw.data()) == PAPI_OK);
    BOOST_TEST(within(raw[0], 300, 999));
  }
  BOOST_TEST(set.measure(touching(500))[0] == 0);
}

BOOST_FIXTURE_TEST_CASE(a_run_that_a_restart_cuts_short_is_an_error, Restartable) {
  EventSet set{faults};
  set.start();
  restart_papi();
  BOOST_TEST(about(EventSet{faults}.measure(touching(300))[0], 300));
  BOOST_CHECK_THROW(set.stop(), PapiError);
  BOOST_TEST(about(set.measure(touching(500))[0], 500));
}

BOOST_FIXTURE_TEST_CASE(the_hosts_new_sets_outlive_those_from_before_its_restart, Restartable,
                        *needs_papi()) {
  std::optional<EventSet> stopped{{task_clock}};
  std::optional<EventSet> running{{major_faults}};
  running->start();
  restart_papi();
  const std::vector<int> theirs = many_raw_sets();
  stopped.reset();
  running.reset();
  for (const int own : theirs) BOOST_TEST(about(raw_count(own, 300), 300));
}

BOOST_FIXTURE_TEST_CASE(a_thread_that_papi_would_crash_on_after_a_restart_is_refused, Restartable) {
  EventSet set{faults};
  set.measure([] {});
  on_another_thread([] {
    PAPI_register_thread();
    restart_papi();
  });
  BOOST_TEST(refuses(PapiErrc::not_initialized, "another thread", [&] { set.start(); }));
  BOOST_TEST(
      refuses(PapiErrc::not_initialized, "another thread", [] { return VirtualClock::now(); }));
  on_another_thread([&] { BOOST_TEST(about(set.measure(touching(500))[0], 500)); });
}

BOOST_AUTO_TEST_CASE(a_misspelt_name_leaves_the_hosts_event_code_valid, *needs_papi()) {
  BOOST_REQUIRE(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
  int code = 0;
  BOOST_REQUIRE(PAPI_event_name_to_code(faults, &code) == PAPI_OK);
  BOOST_TEST(says(probe("perf::PAGE-FALTS").reason(), "Did you mean perf::PAGE-FAULTS?"));
  BOOST_TEST(says(probe("page-faults:nope").reason(), "no qualifier"));

  int set = PAPI_NULL;
  BOOST_REQUIRE(PAPI_create_eventset(&set) == PAPI_OK);
  BOOST_REQUIRE(PAPI_add_event(set, code) == PAPI_OK);
  BOOST_TEST(about(raw_count(set, 300), 300));
  EventSet ours;
  ours.add(code);
  BOOST_TEST(about(ours.measure(touching(500))[faults], 500));
  BOOST_TEST(refuses(PapiErrc::no_event, "the code 12345", [&] { ours.add(12345); }));
}

BOOST_AUTO_TEST_CASE(a_misspelt_native_event_still_gets_its_suggestion) {
  force_another_pmu();
  const std::string real = native_events(Component::cpu()).back().name;
  BOOST_TEST(says(probe(real + "X").reason(), real + "?"));
}

BOOST_AUTO_TEST_CASE(guards_of_one_option_may_end_in_any_order) {
  const Component cpu = Component::cpu();
  const std::array values{Domain::supervisor, Domain::user | Domain::supervisor,
                          Domain::supervisor};
  std::array<std::size_t, 3> order{0, 1, 2};
  do {
    std::array<std::optional<ScopedOption<Domain>>, 3> guards;
    for (std::size_t i = 0; i < 3; ++i)
      guards[i].emplace(cpu.scoped(opt::default_domain, values[i]));
    const auto other = cpu.scoped(opt::default_granularity, Granularity::system);
    for (const std::size_t ending : order) {
      guards[ending].reset();
      Domain newest = Domain::user;
      for (std::size_t i = 0; i < 3; ++i) newest = guards[i] ? values[i] : newest;
      BOOST_TEST((cpu.get(opt::default_domain) == newest));
    }
  } while (std::ranges::next_permutation(order).found);
  BOOST_TEST((cpu.get(opt::default_granularity) == Granularity::thread));
}

BOOST_AUTO_TEST_CASE(a_monitoring_thread_is_told_how_to_read_an_attached_set) {
  EventSet set{faults};
  set.set(opt::attach, getpid());
  const Counts counts = watched_from_another_thread(set, [&] {
    touch_pages(2000);
    const auto error = thrown_by<PapiError>([&] { return set.read(); });
    BOOST_TEST((error.code() == PapiErrc::wrong_thread));
    BOOST_TEST(says(error, "start the set on that thread"));
  });
  BOOST_TEST(within(counts[0], 2000, 2900));
}

BOOST_AUTO_TEST_CASE(sets_count_while_the_host_runs_one_of_its_own, *needs_papi()) {
  EventSet set{faults};
  const int theirs = raw_set();
  for (int round = 0; round < 2; ++round) {
    // After a run through PAPI, the next start learns of the host only from PAPI_start.
    BOOST_TEST(about(set.measure(touching(500))[0], 500));
    BOOST_REQUIRE(PAPI_start(theirs) == PAPI_OK);
    BOOST_TEST(about(set.measure(touching(1000))[0], 1000));
    const Counts outer = set.measure(
        [] { BOOST_TEST(about(EventSet{minor_faults}.measure(touching(2000))[0], 2000)); });
    BOOST_TEST(within(outer[0], 2000, 2900));
    long long count = 0;
    BOOST_TEST(PAPI_stop(theirs, &count) == PAPI_OK);
    BOOST_TEST(within(count, 3000, 3900));
  }
}

BOOST_AUTO_TEST_CASE(hardware_events_count_beside_the_hosts_as_far_as_they_fit,
                     *needs_pmu() * needs_papi()) {
  const auto work = [] { run_instructions(10'000'000); };
  EventSet set{"PAPI_TOT_INS", describe("PAPI_TOT_INS").terms.at(0)};
  EventSet full{fit_events(twelve_instruction_counters()).sets.at(0)};
  int theirs = PAPI_NULL;
  BOOST_REQUIRE(PAPI_create_eventset(&theirs) == PAPI_OK);
  BOOST_REQUIRE(PAPI_add_named_event(theirs, "perf::INSTRUCTIONS") == PAPI_OK);
  BOOST_REQUIRE(PAPI_start(theirs) == PAPI_OK);
  for (const long long count : set.measure(work).raw()) BOOST_TEST(within(count, 1e7, 1.001e7));
  BOOST_TEST(refuses(PapiErrc::too_many_events, "outside papiary", [&] { full.start(); }));
  work();
  long long count = 0;
  BOOST_TEST(PAPI_stop(theirs, &count) == PAPI_OK);
  BOOST_TEST(within(count, 2e7, 3e7));
}

BOOST_AUTO_TEST_CASE(an_overflow_beside_the_hosts_set_is_refused_by_name, *needs_papi()) {
  EventSet set{faults};
  const Overflow overflow{set, faults, 100, [](const OverflowSample&) noexcept {}};
  BOOST_REQUIRE(PAPI_start(raw_set()) == PAPI_OK);
  BOOST_TEST(refuses(PapiErrc::is_running, "only PAPI gives overflow", [&] { set.start(); }));
}

// The counters that a program would get if it were started now.
long counters_for_a_child() {
  return std::ranges::count_if(counter_descriptors(),
                               [](int descriptor) { return fcntl(descriptor, F_GETFD) == 0; });
}

BOOST_AUTO_TEST_CASE(another_program_gets_none_of_the_descriptors) {
  const int gap = dup(STDOUT_FILENO);  // So that the counters' numbers are not in a row.
  BOOST_REQUIRE(dup(STDOUT_FILENO) > gap);
  close(gap);
  EventSet first{task_clock, faults};
  EventSet second{minor_faults};
  second.add(major_faults);
  BOOST_TEST(counters_for_a_child() == 0);
  // PAPI opens a set anew after each use of another, and so does a set that joins.
  for (int round = 0; round < 2; ++round) {
    second.measure([] { BOOST_TEST(counters_for_a_child() == 0); });
    first.measure([&] { second.measure([] { BOOST_TEST(counters_for_a_child() == 0); }); });
  }
  first.start();
  BOOST_TEST(counter_descriptors().size() == 4U);
  BOOST_TEST(counters_for_a_child() == 0);
}

BOOST_AUTO_TEST_CASE(the_hosts_descriptors_stay_as_they_are, *needs_papi()) {
  EventSet set{faults, minor_faults};
  raw_set();
  const Overflow overflow{set, faults, 100, [](const OverflowSample&) noexcept {}};
  set.measure([] { BOOST_TEST(counters_for_a_child() == 1); });
}

// Unregistering a thread at its end would crash if the host shut PAPI down at that moment.
BOOST_AUTO_TEST_CASE(threads_stay_registered_in_a_papi_that_the_host_started) {
  BOOST_REQUIRE(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
  BOOST_REQUIRE(probe(faults));
  for (int i = 0; i < 300; ++i) on_another_thread([] { return VirtualClock::now(); });
  int threads = 0;
  PAPI_list_threads(nullptr, &threads);
  BOOST_TEST(threads == 301);
}

BOOST_AUTO_TEST_SUITE_END()
