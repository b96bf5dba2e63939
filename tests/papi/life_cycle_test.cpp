#include <array>
#include <optional>

#include "papi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(life_cycle, *papiary::test::needs_perf_event())

using namespace papiary;
using namespace papiary::test;

void check_that_papi_has_ended(EventSet& running, EventSet& stopped) {
  const auto ended = [](auto use) { return refuses(PapiErrc::not_initialized, "shut down", use); };
  BOOST_TEST(!running.running());
  BOOST_TEST(ended([&] { return running.read(); }));
  BOOST_TEST(ended([&] { running.reset(); }));
  BOOST_TEST(ended([&] { running.stop(); }));
  BOOST_TEST(ended([&] { stopped.start(); }));
  BOOST_TEST(ended([&] { stopped.add(task_clock); }));
  BOOST_TEST(ended([] { return EventSet{faults}; }));
  BOOST_TEST(ended([] { return Component::cpu(); }));
  BOOST_TEST(ended([] { return VirtualClock::now(); }));
  BOOST_TEST(PAPI_is_initialized() == PAPI_NOT_INITED);
}

BOOST_AUTO_TEST_CASE(a_papi_that_the_application_started_is_shared, *needs_papi()) {
  setenv("PAPI_ALLOW_STOLEN", "1", 1);
  BOOST_REQUIRE(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
  const int theirs = raw_set();
  EventSet ours{faults};
  BOOST_TEST(about(ours.measure(touching(500))[0], 500));
  BOOST_TEST(about(raw_count(theirs, 300), 300));
  BOOST_TEST(about(ours.measure(touching(500))[0], 500));
}

BOOST_AUTO_TEST_CASE(the_application_may_start_papi_after_papiary, *needs_papi()) {
  EventSet ours{faults};
  BOOST_REQUIRE(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
  BOOST_TEST(about(raw_count(raw_set(), 300), 300));
  BOOST_TEST(about(ours.measure(touching(500))[0], 500));
}

BOOST_AUTO_TEST_CASE(after_the_applications_shutdown_every_use_throws) {
  EventSet stopped{faults};
  EventSet running{faults};
  running.start();
  PAPI_shutdown();
  check_that_papi_has_ended(running, stopped);
}

BOOST_AUTO_TEST_CASE(shutdown_closes_every_set_and_counts_stay_readable) {
  const long before = open_descriptors();
  EventSet stopped;
  on_another_thread([&] { stopped.add(faults); });
  EventSet running{faults};
  const Counts counts = running.measure(touching(500));
  running.start();
  library::shutdown();
  BOOST_TEST(open_descriptors() == before);
  check_that_papi_has_ended(running, stopped);
  library::shutdown();
  BOOST_TEST(about(counts["page-faults"], 500));
}

BOOST_AUTO_TEST_CASE(a_scoped_option_may_outlive_papi) {
  const auto restore = Component::cpu().scoped(opt::default_domain, Domain::user);
  library::shutdown();
  BOOST_TEST((probe(faults).code() == PapiErrc::not_initialized));
}

BOOST_AUTO_TEST_CASE(a_forked_child_cannot_disturb_its_parents_counts) {
  std::optional<EventSet> set{{faults}};
  set->start();
  touch_pages(1000);
  in_child([&] {
    BOOST_TEST(refuses(PapiErrc::wrong_thread, "forked", [&] { return set->read(); }));
    BOOST_TEST(refuses(PapiErrc::wrong_thread, "forked", [&] { set->stop(); }));
    set.reset();
  });
  in_child([] { library::shutdown(); });
  touch_pages(5000);
  BOOST_TEST(within(set->stop()[0], 6000, 6900));
}

BOOST_AUTO_TEST_CASE(a_forked_child_counts_itself) {
  EventSet inherited{minor_faults, faults};
  inherited.measure([] {});
  EventSet running{faults};
  running.start();
  in_child([&] {
    BOOST_TEST(about(EventSet{task_clock, major_faults, faults}.measure(touching(700))[2], 700));
    BOOST_TEST(about(running.measure(touching(300))[0], 300));
    BOOST_TEST(about(inherited.measure(touching(500))[minor_faults], 500));
    in_child([] { BOOST_TEST(about(EventSet{faults}.measure(touching(200))[0], 200)); });
  });
  in_child([] {
    PAPI_library_init(PAPI_VER_CURRENT);
    BOOST_TEST(refuses(PapiErrc::conflict, "forked child", [] { return EventSet{faults}; }));
  });
  running.reset();
  touch_pages(300);
  BOOST_TEST(about(running.stop()[0], 300));
}

BOOST_AUTO_TEST_CASE(a_set_survives_the_applications_unregistering_its_thread) {
  on_another_thread([] {
    EventSet set{faults};
    set.measure([] {});
    PAPI_unregister_thread();
    EventSet later{task_clock};
    BOOST_TEST(about(set.measure(touching(500))[0], 500));
  });
}

BOOST_AUTO_TEST_CASE(running_out_of_descriptors_is_named_and_passes) {
  EventSet set{faults};
  const Event clock{task_clock};
  {
    const DescriptorLimit limit{0};
    BOOST_TEST(refuses(PapiErrc::no_descriptors, "ulimit -n", [&] { set.add(clock); }));
    BOOST_TEST((probe(clock).code() == PapiErrc::no_descriptors));
  }
  BOOST_TEST(set.size() == 1U);
  BOOST_TEST(about(set.measure(touching(500))[0], 500));
  set.add(clock);
}

BOOST_AUTO_TEST_CASE(papi_is_not_started_without_descriptors) {
  {
    const DescriptorLimit limit{1};
    BOOST_TEST((probe(faults).code() == PapiErrc::no_descriptors));
  }
  BOOST_TEST(about(EventSet{faults}.measure(touching(500))[0], 500));
}

BOOST_AUTO_TEST_CASE(ten_thousand_sets_leak_no_descriptor) {
  const std::array events{Event{faults}, Event{task_clock}};
  const long before = open_descriptors();
  int thrown = 0;
  for (int cycle = 0; cycle < 10'000; ++cycle) {
    try {
      EventSet set{events};
      set.start();
      if (cycle % 2 == 0) set.add(minor_faults);
    } catch (const PapiError&) {
      ++thrown;
    }
  }
  BOOST_TEST(thrown == 5000);
  BOOST_TEST(open_descriptors() == before);
}

BOOST_AUTO_TEST_CASE(past_the_limit_of_sets_one_more_is_refused) {
  std::vector<EventSet> sets;
  const auto fill = [&] {
    for (;;) sets.emplace_back(Component::cpu());
  };
  BOOST_TEST(refuses(PapiErrc::no_memory, "4093 sets", fill));
  BOOST_TEST(sets.size() == 4093U);
}

BOOST_AUTO_TEST_SUITE_END()
