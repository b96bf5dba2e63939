// Boost's assertions are not thread-safe, so threads that overlap only collect their results.

#include <array>
#include <latch>
#include <memory>
#include <optional>

#include "papi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(threads, *papiary::test::needs_perf_event())

using namespace papiary;
using namespace papiary::test;

BOOST_AUTO_TEST_CASE(many_threads_use_papi_first_at_once_and_each_counts_itself) {
  std::array<long long, 16> counts{};
  std::latch together{counts.size()};
  on_threads(counts.size(), [&](std::size_t i) {
    together.arrive_and_wait();
    counts[i] = EventSet{faults}.measure(touching(200 * static_cast<long long>(i + 1)))[0];
  });
  for (long long pages = 0; const long long count : counts) BOOST_TEST(about(count, pages += 200));
}

BOOST_AUTO_TEST_CASE(sets_come_and_go_on_many_threads_while_others_count) {
  std::atomic<int> wrong{0};
  on_threads(6, [&](std::size_t i) {
    std::vector<EventSet> kept;
    for (int round = 0; round < 30; ++round) {
      EventSet& set = kept.emplace_back(std::array{task_clock, i % 2 == 0 ? faults : minor_faults});
      if (probe("NO_SUCH_" + std::to_string(round))) ++wrong;
      set.remove(task_clock);
      if (!about(set.measure(touching(100))[0], 100)) ++wrong;
    }
  });
  BOOST_TEST(wrong == 0);
}

BOOST_AUTO_TEST_CASE(a_stopped_set_counts_whichever_thread_starts_it) {
  EventSet set{faults};
  for (int round = 0; round < 2; ++round) {
    on_another_thread([&] { BOOST_TEST(about(set.measure(touching(1000))[0], 1000)); });
    on_another_thread([&] { BOOST_TEST(about(set.measure(touching(700))[0], 700)); });
    BOOST_TEST(about(set.measure(touching(300))[0], 300));
  }
}

BOOST_AUTO_TEST_CASE(a_running_set_refuses_other_threads_and_counts_on) {
  EventSet set{faults};
  set.start();
  on_another_thread([&] {
    const auto foreign = [](auto use) { return refuses(PapiErrc::wrong_thread, "another", use); };
    BOOST_TEST(foreign([&] { return set.read(); }));
    BOOST_TEST(foreign([&] { set.reset(); }));
    BOOST_TEST(foreign([&] { set.stop(); }));
    BOOST_TEST(foreign([&] { set.start(); }));
    BOOST_TEST(refuses(PapiErrc::is_running, "another thread", [] { library::shutdown(); }));
    std::array<long long, 1> buffer{};
    std::error_code error;
    set.read(buffer, error);
    BOOST_TEST((error == PapiErrc::wrong_thread));
  });
  set.reset();
  touch_pages(500);
  BOOST_TEST(about(set.stop()[0], 500));
}

BOOST_AUTO_TEST_CASE(a_running_set_may_be_destroyed_on_another_thread) {
  std::optional<EventSet> set{{faults}};
  set->start();
  on_another_thread([&] { set.reset(); });
  BOOST_TEST(about(EventSet{faults}.measure(touching(500))[0], 500));
}

BOOST_AUTO_TEST_CASE(a_set_that_its_thread_left_running_is_closed_elsewhere) {
  BOOST_TEST(bool(probe(faults)));
  const long before = open_descriptors();
  {
    EventSet set{faults};
    on_another_thread([&] { set.start(); });
    BOOST_TEST(refuses(PapiErrc::wrong_thread, "thread", [&] { set.stop(); }));
  }
  BOOST_TEST(open_descriptors() == before);
  on_another_thread([] { BOOST_TEST(about(EventSet{faults}.measure(touching(500))[0], 500)); });
}

BOOST_AUTO_TEST_CASE(a_set_that_its_thread_left_running_starts_again) {
  EventSet set{faults};
  on_another_thread([&] { set.start(); });
  BOOST_TEST(!set.running());
  BOOST_TEST(refuses(PapiErrc::wrong_thread, "has ended", [&] { return set.read(); }));
  set.add(task_clock);
  BOOST_TEST(about(set.measure(touching(500))[0], 500));
}

BOOST_AUTO_TEST_CASE(guests_are_destroyed_from_afar_while_their_host_counts_on) {
  EventSet host{faults};
  EventSet steady{faults};
  host.start();
  for (int round = 0; round < 50; ++round) {
    auto guest = std::make_unique<EventSet>(round % 2 == 0 ? faults : minor_faults);
    guest->start();
    const std::jthread other{[&] { guest.reset(); }};
    BOOST_TEST(about(steady.measure(touching(100))[0], 100));
  }
  BOOST_TEST(host.stop()[0] >= 5000);
}

BOOST_AUTO_TEST_CASE(names_are_looked_up_on_threads_that_papi_has_not_seen) {
  on_another_thread([] { BOOST_TEST(Event{faults}.name() == faults); });
  BOOST_TEST(describe(task_clock).units == "ns");
  on_another_thread([] { BOOST_TEST(!native_events(Component::cpu()).empty()); });
}

BOOST_AUTO_TEST_CASE(threads_count_when_the_application_started_papi_without_thread_support) {
  BOOST_REQUIRE(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
  on_another_thread([] { PAPI_register_thread(); });
  std::atomic<int> right{0};
  on_threads(4, [&](std::size_t) {
    for (int round = 0; round < 20; ++round) {
      if (about(EventSet{faults}.measure(touching(100))[0], 100)) ++right;
    }
  });
  BOOST_TEST(right == 80);
}

BOOST_AUTO_TEST_SUITE_END()
