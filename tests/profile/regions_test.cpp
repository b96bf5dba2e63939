#include <array>
#include <optional>

#include "profile/helpers.hpp"
#include "support/heap.hpp"

BOOST_AUTO_TEST_SUITE(regions)

using namespace papiary;
using namespace papiary::test;

void recurse(const Profiler& profiler, int levels) {
  const Region region = profiler.region("level");
  if (levels > 1) recurse(profiler, levels - 1);
}

BOOST_AUTO_TEST_CASE(nested_regions_are_keyed_by_path_and_inclusive, *needs_perf_event()) {
  const Profiler profiler{task_clock, faults};
  for (int step = 0; step < 2; ++step) {
    const Region solve = profiler.region("solve");
    touch_pages(1000);
    visit(profiler, "halo", 200);
  }
  visit(profiler, "halo", 3000);

  const Report report = profiler.report();
  BOOST_TEST(about(found(report, {"solve"}, faults).sum, 2400));
  BOOST_TEST(about(found(report, {"solve", "halo"}, "page-faults").sum, 400));
  BOOST_TEST(about(found(report, {"halo"}, faults).sum, 3000));
  BOOST_TEST(found(report, {"solve", "halo"}, "calls").sum == 2);
  BOOST_TEST(!report.find({"halo", "solve"}, faults));
  BOOST_TEST(!report.find({"halo"}, "PAPI_TOT_INS"));
  BOOST_TEST(problems_of(report) == "");
}

BOOST_AUTO_TEST_CASE(time_alone_is_wall_time_in_seconds_and_starts_no_papi) {
  const Profiler profiler;
  const auto start = std::chrono::steady_clock::now();
  {
    const Region region = profiler.region("sleep");
    sleep_times(30);
  }
  const std::chrono::duration<double> outer = std::chrono::steady_clock::now() - start;
  BOOST_TEST(within(found(profiler.report(), {"sleep"}, "time").sum, 0.03, outer.count()));
  BOOST_TEST(PAPI_is_initialized() == PAPI_NOT_INITED);
}

BOOST_AUTO_TEST_CASE(an_exception_ends_the_regions_that_it_passes) {
  const Profiler profiler;
  const auto fail = [&] {
    const Region outer = profiler.region("outer");
    const Region inner = profiler.region("inner");
    throw std::range_error{"work"};
  };
  BOOST_CHECK_THROW(fail(), std::range_error);
  visit(profiler, "after");
  const Report report = profiler.report();
  BOOST_TEST(found(report, {"outer", "inner"}, "calls").sum == 1);
  BOOST_TEST(found(report, {"after"}, "calls").sum == 1);
  BOOST_TEST(problems_of(report) == "");
}

BOOST_AUTO_TEST_CASE(recursion_nests_1024_deep_and_says_so_beyond) {
  const Profiler profiler;
  recurse(profiler, 1024);
  BOOST_TEST(problems_of(profiler.report()) == "");
  recurse(profiler, 1500);
  const Report report = profiler.report();
  BOOST_TEST(report.regions().size() == 1024U);
  BOOST_TEST(found(report, std::vector<std::string>(1024, "level"), "calls").sum == 2);
  BOOST_TEST(says(problems_of(report), "more than 1024 deep"));
  BOOST_TEST(says(table_of(report), "\n" + std::string(24, ' ') + "(1024) level"));
}

BOOST_AUTO_TEST_CASE(names_of_any_length_that_differ_in_one_byte_stay_apart) {
  std::vector<std::string> names{""};
  for (std::size_t size = 1; size <= 40; ++size) {
    for (std::size_t at = 0; at < size; ++at) names.emplace_back(size, 'a').at(at) = '\0';
  }
  const Profiler profiler;
  for (int round = 0; round < 2; ++round) {
    for (const std::string& name : names) visit(profiler, name);
  }
  const Report report = profiler.report();
  BOOST_TEST(std::ranges::equal(report.regions(), names, {}, &RegionResult::name));
  BOOST_TEST(found(report, {names.back()}, "calls").sum == 2);
}

BOOST_AUTO_TEST_CASE(a_region_that_ends_out_of_order_spoils_only_itself, *needs_perf_event()) {
  const Profiler profiler{faults};
  {
    const Region around = profiler.region("around");
    std::optional<Region> early{profiler.region("early")};
    const Region late = profiler.region("late");
    early.reset();
    touch_pages(500);
  }
  visit(profiler, "next", 300);

  const Report report = profiler.report();
  BOOST_TEST(!report.find({"around", "early"}, faults));
  BOOST_TEST(about(found(report, {"around", "early", "late"}, faults).sum, 500));
  BOOST_TEST(about(found(report, {"around"}, faults).sum, 500));
  BOOST_TEST(about(found(report, {"next"}, faults).sum, 300));
  BOOST_TEST(says(problems_of(report), "\"around/early\" ended before one inside it"));
}

BOOST_AUTO_TEST_CASE(a_report_says_which_regions_were_still_open) {
  const Profiler profiler;
  const Region whole = profiler.region("main");
  visit(profiler, "done");
  const Report report = profiler.report();
  BOOST_TEST((report.regions().at(0).open && !report.regions().at(1).open));
  BOOST_TEST(!report.find({"main"}, "time"));
  BOOST_TEST(found(report, {"main", "done"}, "calls").sum == 1);
  BOOST_TEST(says(problems_of(report), "\"main\" was still open"));
}

BOOST_AUTO_TEST_CASE(a_disabled_profiler_touches_nothing) {
  const Profiler profiler = Profiler::disabled();
  {
    const Region outer = profiler.region("outer");
    visit(outer, "inner");
  }
  BOOST_TEST((profiler.report() == Report{}));
  BOOST_TEST(PAPI_is_initialized() == PAPI_NOT_INITED);
}

BOOST_AUTO_TEST_CASE(a_profiler_moves_while_a_region_is_open) {
  Profiler first;
  std::optional<Region> region{first.region("open")};
  const Profiler second = std::move(first);
  region.reset();
  BOOST_TEST(found(second.report(), {"open"}, "calls").sum == 1);
}

BOOST_AUTO_TEST_CASE(memory_is_flat_over_a_million_visits) {
  const Profiler profiler;
  for (int i = 0; i < 100'000; ++i) visit(profiler, "hot");  // Until ASan's stacks are warm.
  static_cast<void>(memory_usage());
  const long long before = memory_usage().resident;
  for (int i = 0; i < 1'000'000; ++i) visit(profiler, "hot");
  BOOST_TEST(memory_usage().resident - before < 1 << 20);
  BOOST_TEST(found(profiler.report(), {"hot"}, "calls").sum == 1'100'000);
}

BOOST_AUTO_TEST_CASE(regions_that_keep_overlapping_make_few_rows_and_one_problem) {
  const Profiler profiler;
  std::array<std::optional<Region>, 2> buffers;
  for (std::size_t i = 0; i < 3000; ++i) {
    buffers[i % 2].emplace(profiler.region("transfer"));
    buffers[1 - i % 2].reset();
  }
  buffers[1].reset();
  const Report report = profiler.report();
  BOOST_TEST(report.regions().size() == 2U);
  BOOST_TEST(problems_of(report) ==
             "the region \"transfer\" ended before one inside it; such visits are left out\n");
}

BOOST_AUTO_TEST_CASE(a_task_that_runs_inside_its_sibling_counts_once, *needs_perf_event()) {
  const Profiler profiler{faults};
  {
    const Region parent = profiler.region("parent");
    const Region first = parent.region("A");
    touch_pages(300);
    const Region waiting = profiler.region("barrier");
    const Region task = parent.region("B");
    touch_pages(1000);
    sleep_times(20);
  }
  const Report report = profiler.report();
  BOOST_TEST(about(found(report, {"parent", "A"}, faults).sum, 300));
  BOOST_TEST(about(found(report, {"parent", "A", "barrier"}, faults).sum, 0));
  BOOST_TEST(about(found(report, {"parent", "B"}, faults).sum, 1000));
  BOOST_TEST(about(found(report, {"parent"}, faults).sum, 1300));
  const auto time = [&](const std::vector<std::string>& path) {
    return found(report, path, "time").sum;
  };
  BOOST_TEST(time({"parent", "A"}) + time({"parent", "B"}) <= time({"parent"}));
}

BOOST_AUTO_TEST_CASE(each_of_many_regions_is_found_by_its_path) {
  const Profiler profiler;
  const Region parent = profiler.region("parent");
  for (int i = 0; i < 2000; ++i) {
    const Region around = profiler.region(std::to_string(i));
    for (int visits = 0; visits <= i % 3; ++visits) visit(around, "inner");
    visit(parent, "task");
  }
  const Report report = profiler.report();
  int right = 0;
  for (int i = 0; i < 2000; ++i) {
    if (found(report, {"parent", std::to_string(i), "inner"}, "calls").sum == i % 3 + 1) ++right;
  }
  BOOST_TEST(right == 2000);
  BOOST_TEST(found(report, {"parent", "task"}, "calls").sum == 2000);
  BOOST_TEST((!report.find({"parent", "2000"}, "calls") &&
              !report.find({"parent", "x", "parent"}, "calls")));
}

BOOST_AUTO_TEST_CASE(after_a_shutdown_visits_are_problems_and_no_zeros, *needs_perf_event()) {
  const Profiler profiler{faults};
  visit(profiler, "before", 500);
  {
    const Region during = profiler.region("during");
    PAPI_shutdown();
  }
  visit(profiler, "after", 500);
  const Report report = profiler.report();
  BOOST_TEST(about(found(report, {"before"}, faults).sum, 500));
  BOOST_TEST((!report.find({"during"}, faults) && !report.find({"after"}, faults)));
  BOOST_TEST(says(problems_of(report), "\"after\" could not read its counters"));
}

BOOST_AUTO_TEST_CASE(a_forked_child_counts_itself_and_spares_its_parent, *needs_perf_event()) {
  std::optional<Profiler> profiler{{faults}};
  in_child([&] {
    visit(*profiler, "child", 700);
    BOOST_TEST(about(found(profiler->report(), {"child"}, faults).sum, 700));
    profiler.reset();
  });
  visit(*profiler, "parent", 500);
  BOOST_TEST(about(found(profiler->report(), {"parent"}, faults).sum, 500));
}

BOOST_AUTO_TEST_CASE(a_region_may_end_after_main, *needs_perf_event()) {
  in_child([] {
    static const auto profiler = std::make_unique<Profiler>(faults);
    std::atexit([] { _exit(profiler->report().find("all", faults) ? 0 : 1); });
    static const Region all = profiler->region("all");
    std::exit(2);
  });
}

BOOST_AUTO_TEST_CASE(a_range_for_keeps_the_rows_of_a_temporary_alive) {
  const Profiler profiler;
  const std::string name(100, 'x');
  visit(profiler, name);
  std::string names;
  for (const RegionResult& region : profiler.report().regions()) names += region.name;
  BOOST_TEST(names == name);
}

BOOST_AUTO_TEST_CASE(running_out_of_memory_loses_only_new_regions_and_says_so) {
  const Profiler profiler;
  visit(profiler, "known");
  const auto starve = [&] {
    heap.exhausted = true;
    visit(profiler, "known");
    visit(profiler, "new");
    heap.exhausted = false;
  };
  starve();
  on_another_thread(starve);
  const Report report = profiler.report();
  BOOST_TEST(found(report, {"known"}, "calls").sum == 2);
  BOOST_TEST(says(problems_of(report), "no memory to record some regions"));
  BOOST_TEST(says(problems_of(report), "no memory to record a thread"));
}

BOOST_AUTO_TEST_SUITE_END()
