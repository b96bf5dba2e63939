// Regions that outlive what they were made from. A crash fails the case.

#include <pthread.h>

#include <latch>
#include <optional>

#include "profile/helpers.hpp"

BOOST_AUTO_TEST_SUITE(profiler_lifetimes, *papiary::test::needs_perf_event())

using namespace papiary;
using namespace papiary::test;

BOOST_AUTO_TEST_CASE(a_profiler_is_assigned_to_inside_an_open_region) {
  Profiler profiler{faults};
  {
    const Region old = profiler.region("old");
    profiler = Profiler{faults};
    visit(old, "lost", 100);
    visit(profiler, "new", 500);
  }
  const Report report = profiler.report();
  BOOST_TEST(report.regions().size() == 1U);
  BOOST_TEST(about(found(report, {"new"}, faults).sum, 500));
}

BOOST_AUTO_TEST_CASE(a_region_outlives_its_thread_and_its_profiler) {
  BOOST_REQUIRE(probe(faults));
  const long before = open_descriptors();
  std::optional<Region> region;
  {
    const Profiler profiler{faults};
    on_another_thread([&] { region.emplace(profiler.region("stray")); });
    on_another_thread([&] { visit(profiler, "next", 500); });
    BOOST_TEST(about(found(profiler.report(), {"next"}, faults).sum, 500));
  }
  visit(*region, "late");
  region.reset();
  BOOST_TEST(open_descriptors() == before);
}

BOOST_AUTO_TEST_CASE(a_region_outlives_its_profiler_in_a_forked_child) {
  Profiler profiler{faults};
  Region inherited = profiler.region("inherited");
  in_child([&] {
    profiler = Profiler{faults};
    visit(profiler, "own", 500);
    inherited.end();
    BOOST_TEST(about(found(profiler.report(), {"own"}, faults).sum, 500));
  });
}

BOOST_AUTO_TEST_CASE(profilers_are_replaced_while_threads_are_in_their_regions) {
  Profiler profiler{faults};
  std::atomic<bool> done{false};
  std::atomic<int> visits{0};
  on_threads(3, [&](std::size_t thread) {
    for (int round = 0; thread == 0 && round < 20; ++round) {
      for (const int seen = visits; visits < seen + 4;) std::this_thread::yield();
      profiler = Profiler{faults};
    }
    for (done = done || thread == 0; !done; ++visits) visit(profiler.region("outer"), "inner");
  });
  visit(profiler, "last", 500);
  BOOST_TEST(about(found(profiler.report(), {"last"}, faults).sum, 500));
}

// Its worker goes on entering regions until the pool is destroyed, which is after the profiler.
struct Pool {
  ~Pool() {
    for (const int seen = visits; visits < seen + 100;) std::this_thread::yield();
    stopping = true;
  }

  std::atomic<int> visits{0};
  std::atomic<bool> stopping{false};
  std::jthread worker;
};

BOOST_AUTO_TEST_CASE(a_static_pool_outlives_a_static_profiler) {
  for (int run = 0; run < 5; ++run) {
    in_child([] {
      static Pool pool;
      static const Profiler profiler{faults};
      pool.worker = std::jthread{[] {
        for (; !pool.stopping; ++pool.visits) visit(profiler, "task");
      }};
      while (pool.visits == 0) std::this_thread::yield();
      std::exit(0);
    });
  }
}

BOOST_AUTO_TEST_CASE(a_thread_is_cancelled_while_it_uses_regions) {
  static const Profiler profiler{faults};
  static std::atomic<int> visits;
  const auto work = [](void* /*unused*/) -> void* {
    const Region whole = profiler.region("whole");
    for (;; ++visits) {
      for (int i = 0; i < 100; ++i) visit(profiler, "step");
      pthread_testcancel();
    }
  };
  for (int round = 0; round < 10; ++round) {
    pthread_t thread{};
    visits = 0;
    BOOST_REQUIRE(pthread_create(&thread, nullptr, work, nullptr) == 0);
    while (visits == 0) std::this_thread::yield();
    pthread_cancel(thread);
    pthread_join(thread, nullptr);
  }
  BOOST_TEST(found(profiler.report(), {"whole"}, "calls").sum == 10);
}

BOOST_AUTO_TEST_CASE(regions_in_the_destructors_of_thread_locals_count_and_leak_nothing) {
  static const Profiler profiler{faults};
  struct Cache {
    ~Cache() { visit(profiler, "flush", 10); }
  };
  const long before = open_descriptors();
  for (int thread = 0; thread < 600; ++thread) {
    on_another_thread([&] {
      [[maybe_unused]] thread_local const Cache cache;
      if (thread % 2 == 0) visit(profiler, "work");
    });
  }
  BOOST_TEST(open_descriptors() == before);
  BOOST_TEST(found(profiler.report(), {"flush"}, "calls").sum == 600);
  BOOST_TEST(found(profiler.report(), {"flush"}, faults).sum >= 6000);
}

BOOST_AUTO_TEST_CASE(end_ends_a_visit_once) {
  const Profiler profiler{faults};
  {
    Region region = profiler.region("first");
    touch_pages(300);
    region.end();
    visit(profiler, "second", 1000);
    visit(region, "nothing");
    region.end();
  }
  const Report report = profiler.report();
  BOOST_TEST(report.regions().size() == 2U);
  BOOST_TEST(about(found(report, {"first"}, faults).sum, 300));
  BOOST_TEST(found(report, {"first"}, "calls").sum == 1);
}

BOOST_AUTO_TEST_CASE(reset_forgets_a_warm_up_on_every_thread) {
  const Profiler profiler{faults};
  {
    const Region whole = profiler.region("main");
    visit(profiler, "warm-up", 1000);
    visit(profiler, "step", 2000);
    on_another_thread([&] { visit(whole, "step", 4000); });
    profiler.reset();
    visit(profiler, "step", 300);
  }
  const Report report = profiler.report();
  BOOST_TEST(report.regions().size() == 2U);
  BOOST_TEST(about(found(report, {"main"}, faults).sum, 300));
  BOOST_TEST(about(found(report, {"main", "step"}, faults).sum, 300));
  BOOST_TEST(found(report, {"main", "step"}, "calls").sum == 1);
  BOOST_TEST(problems_of(report) == "");
}

BOOST_AUTO_TEST_CASE(a_visit_of_another_thread_that_spans_a_reset_is_left_out) {
  const Profiler profiler{faults};
  {
    const Region region = profiler.region("spans");
    touch_pages(1000);
    on_another_thread([&] { profiler.reset(); });
  }
  visit(profiler, "after", 300);
  const Report report = profiler.report();
  BOOST_TEST(!report.find("spans", faults));
  BOOST_TEST(about(found(report, {"after"}, faults).sum, 300));
  BOOST_TEST(says(problems_of(report), "\"spans\" was open when another thread reset"));
}

BOOST_AUTO_TEST_SUITE_END()
