#include <optional>

#include "profile/helpers.hpp"

BOOST_AUTO_TEST_SUITE(profiler_threads, *papiary::test::needs_perf_event())

using namespace papiary;
using namespace papiary::test;

BOOST_AUTO_TEST_CASE(results_outlive_their_threads_whose_descriptors_close) {
  const Profiler profiler{faults, task_clock};
  const long before = open_descriptors();
  for (const int pages : {1000, 4000, 1000})
    on_another_thread([&] { visit(profiler, "work", pages); });
  BOOST_TEST(open_descriptors() == before);

  const Report report = profiler.report();
  const Statistic work = found(report, {"work"}, faults);
  BOOST_TEST(report.participants() == 4);
  BOOST_TEST(work.contributors == 3);
  BOOST_TEST(work.max_at == 2);
  BOOST_TEST(about(work.min, 1000));
  BOOST_TEST(about(work.max, 4000));
  BOOST_TEST(within(work.imbalance(), 1.9, 2.05));
}

BOOST_AUTO_TEST_CASE(a_workers_region_counts_toward_the_one_it_nests_under) {
  const Profiler profiler{faults};
  {
    const Region run = profiler.region("run");
    const Region solve = profiler.region("solve");
    on_threads(2, [&](std::size_t) {
      const Region sweep = solve.region("sweep");
      touch_pages(4000);
      visit(profiler, "edge", 2000);
    });
    visit(solve, "sweep", 8000);
  }
  const Report report = profiler.report();
  BOOST_TEST(about(found(report, {"run", "solve", "sweep", "edge"}, faults).sum, 4000));
  BOOST_TEST(about(found(report, {"run", "solve", "sweep"}, faults).sum, 20'000));
  BOOST_TEST(found(report, {"run", "solve", "sweep"}, "calls").sum == 3);
  BOOST_TEST(within(found(report, {"run"}, faults).sum, 20'000, 21'900));
  BOOST_TEST(found(report, {"run"}, "calls").sum == 1);
}

BOOST_AUTO_TEST_CASE(a_region_that_ends_on_another_thread_spoils_only_itself) {
  const Profiler profiler{faults};
  std::optional<Region> stray{profiler.region("stray")};
  on_another_thread([&] { stray.reset(); });
  visit(profiler, "next", 500);
  const Report report = profiler.report();
  BOOST_TEST(!report.find({"stray"}, faults));
  BOOST_TEST(about(found(report, {"next"}, faults).sum, 500));
  BOOST_TEST(says(problems_of(report), "\"stray\" ended on another thread"));
}

BOOST_AUTO_TEST_CASE(a_worker_that_cannot_count_is_a_problem_and_no_contributor) {
  const Profiler profiler{faults};
  visit(profiler, "work", 500);
  on_another_thread([&] {
    EventSet own{task_clock};
    own.measure([&] { visit(profiler, "work", 500); });
  });
  on_another_thread([&] {
    const DescriptorLimit limit{0};
    visit(profiler, "work", 500);
  });
  const Report report = profiler.report();
  BOOST_TEST(found(report, {"work"}, "time").contributors == 3);
  BOOST_TEST(found(report, {"work"}, faults).contributors == 1);
  BOOST_TEST(about(found(report, {"work"}, faults).mean(), 500));
  BOOST_TEST(says(report.problems().at(0).message, "held by the EventSet made at"));
  BOOST_TEST(says(report.problems().at(1).message, "no file descriptors"));
  BOOST_TEST(report.problems().at(1).first == 2);
  BOOST_TEST(says(table_of(report), "PAGE-FAULTS: 1 of 3 threads"));
}

BOOST_AUTO_TEST_CASE(reports_are_taken_while_threads_run) {
  const Profiler profiler{faults};
  std::atomic<int> working{3};
  bool rising = true;
  on_threads(4, [&](std::size_t thread) {
    for (double last = 0; thread == 3 && working > 0;) {
      const double calls = profiler.report().find({"step"}, "calls").value_or(Statistic{}).sum;
      rising = rising && calls >= std::exchange(last, calls);
    }
    for (int i = 0; thread < 3 && i < 2000; ++i) {
      const Region step = profiler.region("step");
      visit(profiler, std::to_string(i % 500));
    }
    if (thread < 3) --working;
  });
  BOOST_TEST(rising);
  BOOST_TEST(found(profiler.report(), {"step"}, "calls").sum == 6000);
  BOOST_TEST(found(profiler.report(), {"step", "499"}, "calls").sum == 12);
}

BOOST_AUTO_TEST_CASE(a_thread_that_outlives_a_profiler_counts_for_the_next) {
  std::optional<Profiler> profiler;
  for (const int pages : {300, 700}) {
    on_another_thread([&] { profiler.emplace({faults}); });
    visit(*profiler, "work", pages);
    BOOST_TEST(about(found(profiler->report(), {"work"}, faults).sum, pages));
    on_another_thread([&] { profiler.reset(); });
  }
}

BOOST_AUTO_TEST_SUITE_END()

// A suite of its own, since TSan cannot see how the OpenMP runtime orders its threads.
BOOST_AUTO_TEST_SUITE(profiler_openmp, *papiary::test::needs_perf_event())

using namespace papiary;
using namespace papiary::test;

BOOST_AUTO_TEST_CASE(a_team_counts_each_fault_once_over_many_steps) {
  const Profiler profiler{faults};
  for (int step = 0; step < 5; ++step) {
    const Region solve = profiler.region("solve");
#pragma omp parallel num_threads(3)
    visit(solve, "sweep", 1000);
  }
  const Report report = profiler.report();
  BOOST_TEST(found(report, {"solve", "sweep"}, faults).contributors == 3);
  BOOST_TEST(about(found(report, {"solve", "sweep"}, faults).sum, 15'000));
  BOOST_TEST(within(found(report, {"solve"}, faults).sum, 15'000, 17'000));
}

BOOST_AUTO_TEST_SUITE_END()
