#include <functional>
#include <future>
#include <latch>
#include <mutex>
#include <optional>

#include "papiary/profile/detail/output/readable.hpp"
#include "profile/helpers.hpp"
#include "support/heap.hpp"

BOOST_AUTO_TEST_SUITE(profiler_threads, *papiary::test::needs_perf_event())

using namespace papiary;
using namespace papiary::test;

// Calls `work(i)` on threads that all live at once, and that enter their first regions in turn.
void on_team(const Profiler& profiler, std::size_t size,
             const std::function<void(std::size_t)>& work) {
  std::atomic<std::size_t> arrived{0};
  on_threads(size, [&](std::size_t i) {
    while (arrived != i) std::this_thread::yield();
    visit(profiler, "arrive");
    for (++arrived; arrived != size;) std::this_thread::yield();
    work(i);
  });
}

BOOST_AUTO_TEST_CASE(results_outlive_their_threads_whose_descriptors_close) {
  const Profiler profiler{faults, task_clock};
  const long before = open_descriptors();
  on_team(profiler, 3, [&](std::size_t i) { visit(profiler, "work", i == 1 ? 4000 : 1000); });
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

BOOST_AUTO_TEST_CASE(a_new_thread_for_each_step_counts_as_one_thread) {
  const Profiler profiler{faults};
  for (int step = 0; step < 50; ++step) {
    std::async(std::launch::async, [&] {
      const Region region = profiler.region("work");
      sleep_times(10);
    }).get();
  }
  const Statistic time = found(profiler.report(), {"work"}, "time");
  BOOST_TEST(time.contributors == 1);
  BOOST_TEST(time.max >= 0.5);
}

BOOST_AUTO_TEST_CASE(threads_that_have_ended_leave_no_memory_behind) {
  const Profiler profiler{faults};
  std::atomic<long long> kept{0};
  const auto step = [&] {
    on_another_thread([&] {
      visit(profiler, "work");
      kept += heap.bytes;
    });
  };
  step();
  const long long first = kept.exchange(0);
  for (int i = 0; i < 500; ++i) step();
  BOOST_TEST(kept / 500 < first - 2000);  // Only the first builds a log.
  BOOST_TEST(profiler.report().participants() == 2);
}

BOOST_AUTO_TEST_CASE(time_is_that_of_the_threads_that_entered_a_region) {
  const Profiler profiler{faults};
  const auto start = std::chrono::steady_clock::now();
  Region step = profiler.region("step");
  std::latch entered{3};
  std::latch ended{1};
  std::chrono::duration<double> of_step{};
  {
    std::vector<std::jthread> workers;
    for (int i = 0; i < 3; ++i) {
      workers.emplace_back([&] {
        const Region sweep = step.region("sweep");
        entered.count_down();
        ended.wait();
        sleep_times(300);
      });
    }
    entered.wait();
    step.end();
    of_step = std::chrono::steady_clock::now() - start;
    ended.count_down();
  }
  const Report report = profiler.report();
  BOOST_TEST(found(report, {"step"}, "time").contributors == 1);
  BOOST_TEST(found(report, {"step"}, "time").max <= of_step.count());
  BOOST_TEST(found(report, {"step", "sweep"}, "time").min >= 0.3);
}

BOOST_AUTO_TEST_CASE(a_parent_has_no_self_time_if_its_workers_were_in_different_regions) {
  const auto report_with = [](const char* first, const char* second) {
    const Profiler profiler;
    Region parent = profiler.region("parent");
    sleep_times(60);
    std::latch entered{2};
    const auto work_in = [&](const char* name) {
      const Region own = parent.region(name);
      entered.arrive_and_wait();
      sleep_times(40);
    };
    {
      const std::jthread one{work_in, first};
      const std::jthread other{work_in, second};
    }
    parent.end();
    return profiler.report();
  };
  BOOST_TEST(report_with("a", "a").self("parent", "time").value_or(0) >= 0.06);
  const Report apart = report_with("a", "b");
  BOOST_TEST((!apart.self("parent", "time") && !merge({apart}).self("parent", "time")));
  BOOST_TEST(apart.self({"parent", "a"}, "time").value_or(0) >= 0.04);
  BOOST_TEST(says(table_of(apart), " regions inside may have run side by side"));
}

BOOST_AUTO_TEST_CASE(the_time_of_threads_that_take_turns_can_be_read) {
  const Profiler profiler;
  std::mutex turn;
  on_team(profiler, 4, [&](std::size_t) {
    const std::lock_guard mine{turn};
    const Region region = profiler.region("work");
    sleep_times(25);
  });
  const Report report = profiler.report();
  const double all = found(report, {"work"}, "thread_time").sum;
  BOOST_TEST(all >= 0.1);
  BOOST_TEST(says(details_of(report), "all threads"));
  BOOST_TEST(says(details_of(report), detail::readable(all, "s")));
}

BOOST_AUTO_TEST_CASE(an_open_region_has_no_value_unless_it_is_asked_for_so_far) {
  const Profiler profiler{faults};
  const Region whole = profiler.region("main");
  touch_pages(1000);
  on_another_thread([&] { visit(whole, "child", 2000); });
  const Report so_far = profiler.report_so_far();
  BOOST_TEST(within(found(so_far, {"main"}, faults).sum, 3000, 3500));
  BOOST_TEST(found(so_far, {"main"}, "calls").sum == 1);
  BOOST_TEST(!so_far.regions().at(0).open);

  const Report report = profiler.report();
  BOOST_TEST((!report.find("main", faults) && !report.find("main", "time")));
  BOOST_TEST(about(found(report, {"main", "child"}, faults).sum, 2000));
}

BOOST_AUTO_TEST_CASE(the_work_of_threads_outside_every_region_is_pointed_out) {
  const auto report_with = [](bool enters, bool works_inside) {
    const Profiler profiler{faults};
    visit(profiler, "own");
    on_another_thread([&] {
      std::optional<Region> region;
      if (enters) region.emplace(profiler.region("work"));
      if (!works_inside) region.reset();
      spin_milliseconds(100);
    });
    return profiler.report();
  };
  BOOST_TEST(says(problems_of(report_with(false, false)), "threads outside every region"));
  BOOST_TEST(says(table_of(report_with(true, false)), "Workers used over a tenth"));
  const Report counted = report_with(true, true);
  BOOST_TEST((counted.problems().empty() && !says(table_of(counted), "tenth")));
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
    const DescriptorLimit limit{0};
    visit(profiler, "work", 500);
  });
  const Report report = profiler.report();
  BOOST_TEST(found(report, {"work"}, "time").contributors == 2);
  BOOST_TEST(found(report, {"work"}, faults).contributors == 1);
  BOOST_TEST(about(found(report, {"work"}, faults).mean(), 500));
  BOOST_TEST(says(report.problems().at(0).message, "no file descriptors"));
  BOOST_TEST(report.problems().at(0).first == 1);
  BOOST_TEST(says(table_of(report), "PAGE-FAULTS: 1 of 2 threads"));
}

void visit_without_descriptors(const Region& parent, const char* name) {
  on_another_thread([&] {
    const DescriptorLimit limit{0};
    visit(parent, name, 1000);
  });
}

BOOST_AUTO_TEST_CASE(a_parent_whose_worker_cannot_count_is_marked_as_partial) {
  const Profiler profiler{faults};
  {
    const Region parent = profiler.region("parent");
    touch_pages(1000);
    visit_without_descriptors(parent, "worker");
  }
  visit(profiler, "other", 10);
  const Report report = profiler.report();
  BOOST_TEST(within(found(report, {"parent"}, faults).sum, 1000, 1500));
  BOOST_TEST(found(report, {"parent"}, "uncounted_threads").sum == 1);
  BOOST_TEST(!report.find("other", "uncounted_threads"));
  BOOST_TEST(says(table_of(report), " partial: 1 thread inside could not count"));
  BOOST_TEST(!compare(report, report).changes().at(2).after);
}

BOOST_AUTO_TEST_CASE(a_good_workers_events_stay_in_the_parent_when_the_next_cannot_count) {
  for (const char* second : {"first", "second"}) {
    const Profiler profiler{faults};
    {
      const Region parent = profiler.region("parent");
      touch_pages(1000);
      on_another_thread([&] { visit(parent, "first", 1000); });
      visit_without_descriptors(parent, second);
    }
    const Report report = profiler.report();
    BOOST_TEST(within(found(report, {"parent"}, faults).sum, 2000, 2600));
    BOOST_TEST(says(table_of(report), " partial"));
  }
}

BOOST_AUTO_TEST_CASE(folded_stacks_keep_the_serial_time_before_two_workers) {
  const Profiler profiler;
  {
    const Region parent = profiler.region("parent");
    usleep(100'000);
    std::latch together{2};
    on_threads(2, [&](std::size_t) {
      const Region work = parent.region("work");
      together.arrive_and_wait();
      usleep(200'000);
    });
  }
  const Report report = profiler.report();
  std::stringstream folded;
  write_folded(folded, report);
  std::string path;
  double nanoseconds = 0;
  folded >> path >> nanoseconds;
  BOOST_TEST((path == "parent" && nanoseconds >= 1e8));
  BOOST_TEST(nanoseconds == std::round(report.self("parent", "time").value_or(0) * 1e9));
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
