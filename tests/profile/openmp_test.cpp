// TSan cannot see how an OpenMP run time orders its threads, so it leaves this suite out.

#include <omp.h>

#include <filesystem>

#include "papiary/omp.hpp"
#include "profile/helpers.hpp"

// In a file that is compiled without OpenMP.
void touch_in_team_region_without_openmp(const papiary::Profiler& profiler, int pages);

BOOST_AUTO_TEST_SUITE(profiler_openmp, *papiary::test::needs_perf_event())

using namespace papiary;
using namespace papiary::test;

void touch_on_each_thread(int pages) {
  const int threads = omp_get_max_threads();
#pragma omp parallel for schedule(static)
  for (int i = 0; i < threads; ++i) touch_pages(pages);
}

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

BOOST_AUTO_TEST_CASE(a_team_region_counts_a_loop_as_it_stands) {
  omp_set_num_threads(4);
  const Profiler profiler{faults};
  {
    const Region step = profiler.region("step");
    const Region sweep = team_region(profiler, "sweep");
    touch_on_each_thread(1000);
  }
  const Report report = profiler.report();
  BOOST_TEST(within(found(report, {"step", "sweep"}, faults).sum, 4000, 4200));
  BOOST_TEST(found(report, {"step", "sweep"}, faults).contributors == 4);
  BOOST_TEST(found(report, {"step", "sweep"}, "calls").sum == 1);
  BOOST_TEST(within(found(report, {"step"}, faults).sum, 4000, 4900));
  BOOST_TEST(problems_of(report) == "");
}

BOOST_AUTO_TEST_CASE(a_team_region_goes_to_the_process_s_profiler) {
  omp_set_num_threads(3);
  const Profiler profiler{faults};
  const AnnotationGuard collecting = profiler.collect_annotations();
  Region sweep = team_region("sweep");
  touch_on_each_thread(1000);
  sweep.end();
  BOOST_TEST(within(found(profiler.report(), {"sweep"}, faults).sum, 3000, 3200));
}

BOOST_AUTO_TEST_CASE(a_plain_region_around_a_loop_is_a_problem_with_its_remedy) {
  omp_set_num_threads(4);
  const Profiler profiler{faults};
  {
    const Region sweep = profiler.region("sweep");
#pragma omp parallel
    spin_milliseconds(20);
  }
  BOOST_TEST(says(problems_of(profiler.report()), "Use team_region"));
}

BOOST_AUTO_TEST_CASE(regions_of_a_teams_threads_nest_under_it_by_openmps_numbers) {
  omp_set_num_threads(4);
  const Profiler profiler{faults};
  on_another_thread([&] { visit(profiler, "earlier"); });
  {
    const Region outer = team_region(profiler, "outer");
    const Region inner = team_region(profiler, "inner");
#pragma omp parallel
    for (int thread = 1; thread < 4; ++thread) {
      visit(profiler, std::to_string(thread), omp_get_thread_num() == thread ? 500 : 0);
    }
  }
  const Report report = profiler.report();
  for (int thread = 1; thread < 4; ++thread) {
    BOOST_TEST(found(report, {"outer", "inner", std::to_string(thread)}, faults).max_at == thread);
  }
  BOOST_TEST(found(report, {"outer", "inner", "1"}, "calls").sum == 4);
  BOOST_TEST(found(report, {"earlier"}, "calls").max_at == 4);
}

BOOST_AUTO_TEST_CASE(teams_change_size_between_and_inside_team_regions) {
  const Profiler profiler{faults};
  for (const int threads : {2, 6, 3, 6}) {
    omp_set_num_threads(threads);
    const Region sweep = team_region(profiler, "sweep");
    touch_on_each_thread(1000);
    omp_set_num_threads(2);  // GCC's run time now ends the other threads.
    touch_on_each_thread(1000);
  }
  const Report report = profiler.report();
  BOOST_TEST(within(found(report, {"sweep"}, faults).sum, 25'000, 25'900));
  BOOST_TEST(found(report, {"sweep"}, "calls").sum == 4);
  BOOST_TEST(report.participants() == 6);
}

BOOST_AUTO_TEST_CASE(a_team_that_shrinks_and_grows_in_a_visit_is_counted_whole_or_listed) {
  omp_set_num_threads(4);
  const Profiler profiler{faults};
  {
    const Region sweep = team_region(profiler, "sweep");
#pragma omp parallel num_threads(2)
    touch_pages(1);
#pragma omp parallel
    {
      touch_pages(1000);
      spin_milliseconds(2);
    }
  }
  const Report report = profiler.report();
  // Clang's run time keeps its threads, and GCC's makes new ones.
  BOOST_TEST((found(report, {"sweep"}, faults).sum >= 4000 ||
              says(problems_of(report), "joined its team")));
}

// Serial work that is long enough to keep the lost threads under a tenth of the CPU time.
Verdict is_whole_or_listed(void (*loops)(), double pages) {
  const Profiler profiler{faults};
  {
    const Region sweep = team_region(profiler, "sweep");
    loops();
    spin_milliseconds(300);
  }
  const Report report = profiler.report();
  if (found(report, {"sweep"}, faults).sum >= pages) return true;
  return says(problems_of(report), "\"sweep\" lacks the work");
}

// OpenMP reads its variables when the program starts. Returns true in a process that has this one.
// Otherwise it runs the case in such a process.
bool runs_with(const char* variable, const char* value) {
  if (Name{std::getenv(variable)}.text() == value) return true;
  const std::string program = std::filesystem::read_symlink("/proc/self/exe");
  const std::string filter =
      "--run_test=" + boost::unit_test::framework::current_test_case().full_name();
  in_child([&] {
    setenv(variable, value, 1);
    execl(program.c_str(), program.c_str(), filter.c_str(), nullptr);
    std::abort();
  });
  return false;
}

void touch_in_nested_teams() {
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
  touch_pages(1000);
}

BOOST_AUTO_TEST_CASE(nested_teams_in_a_team_region_are_counted_whole_or_listed) {
  omp_set_num_threads(2);
  omp_set_max_active_levels(2);
  BOOST_TEST(is_whole_or_listed(touch_in_nested_teams, 4000));
}

BOOST_AUTO_TEST_CASE(nested_threads_with_regions_of_their_own_are_listed_too) {
  omp_set_num_threads(2);
  omp_set_max_active_levels(2);
  const Profiler profiler{faults};
  Region team = team_region(profiler, "team");
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
  visit(profiler, "inner", 1000);
  team.end();
  BOOST_TEST(says(problems_of(profiler.report()), "lacks the work"));
}

BOOST_AUTO_TEST_CASE(threads_that_come_and_go_in_a_visit_are_counted_whole_or_listed) {
  omp_set_num_threads(4);
  const auto loops = [] {
#pragma omp parallel num_threads(2)
    touch_pages(1);
    touch_on_each_thread(1000);
#pragma omp parallel num_threads(2)
    touch_pages(1);
  };
  BOOST_TEST(is_whole_or_listed(loops, 4000));
}

BOOST_AUTO_TEST_CASE(a_loop_with_another_binding_is_counted_whole_or_listed) {
  if (!runs_with("OMP_PROC_BIND", "spread")) return;
  omp_set_num_threads(2);
  const auto loop = [] {
#pragma omp parallel proc_bind(master)
    touch_pages(1000);
  };
  BOOST_TEST(is_whole_or_listed(loop, 2000));
}

BOOST_AUTO_TEST_CASE(a_loop_with_more_threads_than_the_team_is_counted_whole_or_listed) {
  for (const int team : {1, 2}) {
    in_child([&] {
      omp_set_num_threads(team);
      const auto loop = [] {
#pragma omp parallel num_threads(3)
        touch_pages(1000);
      };
      BOOST_TEST(is_whole_or_listed(loop, 3000));
    });
  }
}

BOOST_AUTO_TEST_CASE(a_steady_team_has_no_problem_beside_a_thread_with_other_work) {
  omp_set_num_threads(3);
  const Profiler profiler;
  const std::jthread other{[&](const std::stop_token& stop) {
    while (!stop.stop_requested()) visit(profiler, "other", 10);
  }};
  for (int step = 0; step < 100; ++step) {
    const Region sweep = team_region(profiler, "sweep");
    touch_on_each_thread(10);
  }
  BOOST_TEST(!says(problems_of(profiler.report()), "sweep"));
}

BOOST_AUTO_TEST_CASE(a_new_worker_under_a_team_region_is_counted_and_no_problem) {
  omp_set_num_threads(2);
  const Profiler profiler{faults};
  {
    const Region sweep = team_region(profiler, "sweep");
    on_another_thread([&] { visit(sweep, "worker", 1000); });
  }
  BOOST_TEST(found(profiler.report(), {"sweep"}, faults).sum >= 1000);
  BOOST_TEST(!says(problems_of(profiler.report()), "sweep"));
}

Report with_work_on_thread_1() {
  omp_set_num_threads(2);
  const Profiler profiler;
  {
    const Region sweep = team_region(profiler, "sweep");
#pragma omp parallel
    if (omp_get_thread_num() == 1) spin_milliseconds(200);
  }
  return profiler.report();
}

BOOST_AUTO_TEST_CASE(a_team_regions_imbalance_is_that_of_its_threads_cpu_times) {
  if (!runs_with("OMP_WAIT_POLICY", "passive")) return;
  const Report report = with_work_on_thread_1();
  BOOST_TEST(within(found(report, {"sweep"}, "thread_imbalance").max, 1.7, 2));
  BOOST_TEST(within(found(report, {"sweep"}, "team_cpu_time").sum, 0.2, 0.3));
  BOOST_TEST(found(report, {"sweep"}, "thread_time").sum >= 0.4);
  BOOST_TEST(says(table_of(report), " thread 1"));
  std::ostringstream page;
  write_html(page, report);
  BOOST_TEST(says(page.str(), "sweep (CPU time)"));
  BOOST_TEST(!says(table_of(report), "OMP_WAIT_POLICY"));
}

BOOST_AUTO_TEST_CASE(where_idle_threads_spin_a_teams_imbalance_is_missing) {
  if (!runs_with("OMP_WAIT_POLICY", "active")) return;
  const Report report = with_work_on_thread_1();
  BOOST_TEST((!report.find("sweep", "thread_imbalance") &&
              !merge({report}).find("sweep", "thread_imbalance")));
  BOOST_TEST(!says(table_of(report), " 1.00"));
  BOOST_TEST(says(table_of(report), "OMP_WAIT_POLICY=passive"));
}

BOOST_AUTO_TEST_CASE(the_parallel_sections_of_short_team_regions_count_as_measuring) {
  omp_set_num_threads(2);
  const Profiler profiler;
  const long long end = detail::nanoseconds_of(CLOCK_PROCESS_CPUTIME_ID) + 100'000'000;
  while (detail::nanoseconds_of(CLOCK_PROCESS_CPUTIME_ID) < end)
    team_region(profiler, "short").end();
  BOOST_TEST(says(notes_of(profiler.report()), "over 5% of the run, above all in \"short\""));
}

BOOST_AUTO_TEST_CASE(an_open_team_region_is_reset_whole_and_has_only_time_so_far) {
  omp_set_num_threads(4);
  const Profiler profiler{faults};
  Region whole = team_region(profiler, "whole");
  touch_on_each_thread(2000);
  const Report so_far = profiler.report_so_far();
  BOOST_TEST((so_far.find("whole", "time") && !so_far.find("whole", faults)));
  profiler.reset();
  touch_on_each_thread(1000);
  whole.end();
  BOOST_TEST(within(found(profiler.report(), {"whole"}, faults).sum, 4000, 4400));
}

BOOST_AUTO_TEST_CASE(a_forked_child_does_not_wait_for_its_parents_team) {
  omp_set_num_threads(4);
  const Profiler profiler{faults};
  Region open = team_region(profiler, "open");
  in_child([&] {
    open.end();
    team_region(profiler, "own").end();
    BOOST_TEST(found(profiler.report(), {"own"}, "calls").sum == 1);
  });
}

BOOST_AUTO_TEST_CASE(inside_a_parallel_section_a_team_region_is_the_calling_threads) {
  const Profiler profiler{faults};
#pragma omp parallel num_threads(3)
  {
    const Region own = team_region(profiler, "own");
    touch_pages(1000);
  }
  BOOST_TEST(about(found(profiler.report(), {"own"}, faults).sum, 3000));
  BOOST_TEST(found(profiler.report(), {"own"}, "calls").sum == 3);
}

BOOST_AUTO_TEST_CASE(without_openmp_a_team_region_is_a_region) {
  omp_set_num_threads(4);
  const Profiler profiler{faults};
  touch_in_team_region_without_openmp(profiler, 500);
  BOOST_TEST(about(found(profiler.report(), {"serial"}, faults).sum, 500));
  BOOST_TEST(profiler.report().participants() == 1);
}

BOOST_AUTO_TEST_CASE(teams_of_2_and_8_in_turn_are_8_balanced_threads) {
  const Profiler profiler{faults};
  for (int step = 0; step < 20; ++step) {
#pragma omp parallel num_threads(2)
    visit(profiler, "small", 100);
#pragma omp parallel num_threads(8)
    visit(profiler, "large", 100);
  }
  const Statistic large = found(profiler.report(), {"large"}, faults);
  BOOST_TEST(large.contributors == 8);
  BOOST_TEST(within(large.imbalance(), 1, 1.3));
}

BOOST_AUTO_TEST_CASE(nested_teams_are_few_balanced_threads) {
  omp_set_max_active_levels(2);
  const Profiler profiler{faults};
  std::atomic<int> arrived{0};
  for (int step = 1; step <= 20; ++step) {
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(3)
    {
      // Or one team could end before the other begins, and lend it its threads.
      for (++arrived; arrived < 6 * step;) std::this_thread::yield();
      visit(profiler, "work", 100);
    }
  }
  const Statistic work = found(profiler.report(), {"work"}, faults);
  BOOST_TEST(work.contributors == 6);
  BOOST_TEST(within(work.imbalance(), 1, 1.3));
}

BOOST_AUTO_TEST_CASE(the_teams_of_two_threads_are_not_taken_for_one) {
  const Profiler profiler{faults};
  std::atomic<int> arrived{0};
  on_threads(2, [&](std::size_t) {
#pragma omp parallel num_threads(2)
    for (int step = 1; step <= 3; ++step) {
      visit(profiler, "work", 100);
      for (++arrived; arrived < 4 * step;) std::this_thread::yield();
    }
  });
  BOOST_TEST(found(profiler.report(), {"work"}, faults).contributors == 4);
}

BOOST_AUTO_TEST_CASE(a_program_exits_in_a_parallel_section_with_a_static_profiler) {
  for (int run = 0; run < 10; ++run) {
    in_child([] {
      static const Profiler profiler{faults};
#pragma omp parallel num_threads(4)
      for (int step = 0;; ++step) {
        const Region region = profiler.region("step");
        if (step == 1000 && omp_get_thread_num() == 1) std::exit(0);
      }
    });
  }
}

BOOST_AUTO_TEST_CASE(a_team_region_after_a_skipped_end_stays_one_row) {
  omp_set_num_threads(3);
  const Profiler profiler;
  const AnnotationGuard collecting = profiler.collect_annotations();
  for (int turn = 0; turn < 25; ++turn) {
    begin_region("io");
    if (turn % 10 != 9) end_region("io");
    const Region sweep = team_region("sweep");
  }
  const Report report = profiler.report();
  BOOST_TEST(report.regions().size() == 2U);
  BOOST_TEST(found(report, {"sweep"}, "calls").sum == 25);
  BOOST_TEST(found(report, {"sweep"}, "time").contributors == 3);
}

BOOST_AUTO_TEST_SUITE_END()
