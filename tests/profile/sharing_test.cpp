#include <optional>

#include "profile/helpers.hpp"

BOOST_AUTO_TEST_SUITE(profiler_sharing, *papiary::test::needs_perf_event())

using namespace papiary;
using namespace papiary::test;

// A running set of the application's own, which papiary cannot share.
class Outsider {
 public:
  Outsider() {
    PAPI_create_eventset(&set_);
    PAPI_add_named_event(set_, task_clock);
    BOOST_REQUIRE(PAPI_start(set_) == PAPI_OK);
  }
  ~Outsider() { PAPI_stop(set_, nullptr); }

 private:
  int set_ = PAPI_NULL;
};

BOOST_AUTO_TEST_CASE(a_set_counts_under_a_profiler) {
  const Profiler profiler{faults};
  EventSet set{task_clock, minor_faults};
  BOOST_TEST(about(set.measure(touching(300))[minor_faults], 300));
  {
    const Region region = profiler.region("work");
    touch_pages(1000);
    BOOST_TEST(about(EventSet{major_faults, faults}.measure(touching(500))[faults], 500));
    touch_pages(200);
  }
  BOOST_TEST(within(found(profiler.report(), {"work"}, faults).sum, 1700, 2100));
  BOOST_TEST(problems_of(profiler.report()) == "");
}

BOOST_AUTO_TEST_CASE(repeated_measuring_works_under_a_profiler) {
  const Profiler profiler{faults};
  {
    const Region region = profiler.region("work");
    const RepeatedCounts counts =
        measure_repeatedly({task_clock, minor_faults}, touching(5000), {.repeats = 3});
    BOOST_TEST(about_net(counts.median(minor_faults), 5000));
  }
  // One call to warm up and three repeats, plus the pages that making the set touches.
  BOOST_TEST(within(found(profiler.report(), {"work"}, faults).sum, 20000, 22000));
  BOOST_TEST(problems_of(profiler.report()) == "");
}

BOOST_AUTO_TEST_CASE(two_profilers_count_under_a_set_and_may_end_in_any_order) {
  EventSet set{faults};
  set.start();
  std::optional<Profiler> first{{faults}};
  const Profiler second{task_clock, minor_faults};
  visit(*first, "warm");
  {
    const Region outer = second.region("outer");
    visit(*first, "inner", 5000);
    BOOST_TEST(about(found(first->report(), {"inner"}, faults).sum, 5000));
    first.reset();
    BOOST_TEST(within(set.stop()[0], 5000, 8000));
    touch_pages(2000);
  }
  BOOST_TEST(within(found(second.report(), {"outer"}, minor_faults).sum, 7000, 7900));
}

BOOST_AUTO_TEST_CASE(a_profiler_that_fills_the_counters_is_replaced_by_its_like, *needs_pmu()) {
  const std::vector<Event> events = fit_events(twelve_instruction_counters()).sets.at(0);
  Profiler profiler{events};
  profiler = Profiler{events};
  {
    const Region region = profiler.region("loop");
    run_instructions(10'000'000);
  }
  BOOST_TEST(within(found(profiler.report(), {"loop"}, events.back()).sum, 1e7, 1.001e7));
}

BOOST_AUTO_TEST_CASE(profilers_of_two_domains_both_count, *needs_kernel_domain()) {
  const Profiler outer{{faults}, {.domain = Domain::user | Domain::kernel}};
  const Profiler inner{faults};
  {
    const Region around = outer.region("work");
    const Region region = inner.region("work");
    touch_pages(1000);
    fill_pages_in_kernel(2000);
  }
  BOOST_TEST(about(found(inner.report(), {"work"}, faults).sum, 1000));
  BOOST_TEST(within(found(outer.report(), {"work"}, faults).sum, 3000, 3900));
}

BOOST_AUTO_TEST_CASE(a_profiler_counts_beside_a_set_of_the_c_interface, *needs_papi()) {
  BOOST_REQUIRE(probe(faults));
  const Outsider outsider;
  const Profiler profiler{faults};
  visit(profiler, "work", 500);
  BOOST_TEST(about(found(profiler.report(), {"work"}, faults).sum, 500));
  BOOST_TEST(problems_of(profiler.report()) == "");
}

BOOST_AUTO_TEST_CASE(a_thread_that_was_refused_counts_once_the_cause_has_gone) {
  const Profiler profiler{faults};
  on_another_thread([&] {
    {
      const DescriptorLimit limit{0};
      visit(profiler, "refused", 500);
      visit(profiler, "both", 500);
    }
    visit(profiler, "both", 300);
  });
  const Report report = profiler.report();
  BOOST_TEST(found(report, {"refused"}, "calls").sum == 1);
  BOOST_TEST(!report.find("refused", faults));
  BOOST_TEST(about(found(report, {"both"}, faults).sum, 300));
  BOOST_TEST(found(report, {"both"}, "calls").sum == 1);
  BOOST_TEST(says(problems_of(report), "ulimit -n"));
  BOOST_TEST(says(problems_of(report), "\"both\" was visited while its thread could not count"));
}

BOOST_AUTO_TEST_CASE(a_profiler_whose_start_was_refused_counts_afterwards) {
  BOOST_REQUIRE(probe(faults));
  // That is enough to try the event, but not to run it.
  std::optional<DescriptorLimit> limit{1};
  BOOST_TEST(refuses(PapiErrc::no_descriptors, "ulimit -n", [] { return Profiler{faults}; }));
  const Profiler profiler{{faults}, {.skip_unavailable = true}};
  limit.reset();
  sleep_times(60);  // It has used up its quick tries.
  visit(profiler, "work", 500);
  BOOST_TEST(about(found(profiler.report(), {"work"}, faults).sum, 500));
}

BOOST_AUTO_TEST_CASE(the_counters_of_every_thread_are_free_once_the_profiler_has_ended,
                     *needs_papi()) {
  std::optional<Profiler> profiler{{faults}};
  on_another_thread([&] {
    const Region open = profiler->region("open");
    on_another_thread([&] { profiler.reset(); });
    const Outsider outsider;
  });
  const Outsider outsider;
}

BOOST_AUTO_TEST_SUITE_END()
