#include <optional>

#include "profile/helpers.hpp"

BOOST_AUTO_TEST_SUITE(annotate)

using namespace papiary;
using namespace papiary::test;

// Each row that has a value, as "path:calls".
std::string calls_of(const Report& report) {
  std::string text;
  std::vector<std::string> path;
  for (const RegionResult& row : report.regions()) {
    path.resize(row.depth);
    path.push_back((path.empty() ? "" : path.back() + '/') + row.name);
    if (const auto& calls = row.statistics[0]) {
      text += path.back() + ':' + std::to_string(static_cast<int>(calls->sum)) + ' ';
    }
  }
  return text;
}

Report collected(void (*marks)()) {
  const Profiler profiler;
  const AnnotationGuard collecting = profiler.collect_annotations();
  marks();
  return profiler.report();
}

void mark(const char* name) { const Region marked = region(name); }
void smooth() { const Region here = region(); }

BOOST_AUTO_TEST_CASE(regions_go_to_the_collecting_profiler_from_any_thread, *needs_perf_event()) {
  const Profiler profiler{faults};
  mark("too early");
  {
    const AnnotationGuard collecting = profiler.collect_annotations();
    const Region step = profiler.region("step");
    Region halo = region(std::string{"halo"});
    touch_pages(500);
    on_another_thread([&] { visit(halo, "worker", 300); });
    halo.end();
    smooth();
    on_another_thread(smooth);
  }
  mark("too late");
  const Report report = profiler.report();
  BOOST_TEST(calls_of(report) == "step:1 step/halo:1 step/halo/worker:1 step/smooth:1 smooth:1 ");
  BOOST_TEST(within(found(report, {"step", "halo"}, faults).sum, 800, 1200));
}

BOOST_AUTO_TEST_CASE(the_newest_guard_collects_and_they_end_in_any_order) {
  const Profiler first;
  std::optional<Profiler> second{std::in_place};
  std::optional<AnnotationGuard> oldest{second->collect_annotations()};
  const AnnotationGuard middle = first.collect_annotations();
  std::optional<AnnotationGuard> newest{second->collect_annotations()};
  oldest.reset();
  mark("a");
  BOOST_TEST(calls_of(second->report()) == "a:1 ");
  second.reset();
  mark("b");
  newest.reset();
  mark("c");
  BOOST_TEST(calls_of(first.report()) == "c:1 ");
}

BOOST_AUTO_TEST_CASE(begun_regions_nest_with_scoped_ones) {
  const Report report = collected([] {
    for (int i = 0; i < 2; ++i) {
      begin_region("io");
      begin_region("io");
      mark("write");
      end_region("io");
      end_region("io");
    }
  });
  BOOST_TEST(calls_of(report) == "io:2 io/io:2 io/io/write:2 ");
  BOOST_TEST(problems_of(report) == "");
}

BOOST_AUTO_TEST_CASE(a_stray_end_is_listed_and_ends_nothing) {
  const Report report = collected([] {
    const Region scoped = region("scoped");
    begin_region("io");
    end_region("scoped");
    mark("write");
    end_region("io");
  });
  BOOST_TEST(calls_of(report) == "scoped:1 scoped/io:1 scoped/io/write:1 ");
  BOOST_TEST(problems_of(report) ==
             "end_region(\"scoped\") came with no such region begun, and was ignored\n");
}

BOOST_AUTO_TEST_CASE(a_crossed_end_spoils_one_visit) {
  const Report report = collected([] {
    begin_region("a");
    begin_region("b");
    end_region("a");
    end_region("b");
    mark("next");
  });
  BOOST_TEST(calls_of(report) == "a:1 next:1 ");
  BOOST_TEST(says(problems_of(report), "\"a/b\" was begun, and not ended"));
}

BOOST_AUTO_TEST_CASE(a_missing_end_spoils_neither_what_is_around_it_nor_what_follows) {
  const Report report = collected([] {
    for (int i = 0; i < 3; ++i) {
      const Region step = region("step");
      begin_region("io");
      mark("sweep");
    }
    on_another_thread([] { begin_region("lost"); });
  });
  BOOST_TEST(calls_of(report) == "step:3 step/sweep:3 ");
  BOOST_TEST(says(problems_of(report), "\"step/io\" was begun, and not ended"));
  BOOST_TEST(says(problems_of(report), "\"lost\" was begun, and not ended"));
}

BOOST_AUTO_TEST_CASE(a_misnamed_end_in_a_loop_makes_no_endless_path) {
  const Report report = collected([] {
    for (int i = 0; i < 2000; ++i) {
      begin_region("io");
      end_region("oi");
      mark("sweep");
    }
  });
  BOOST_TEST(calls_of(report) == "sweep:2000 ");
  BOOST_TEST(says(problems_of(report), "end_region(\"oi\")"));
}

// One turn in ten skips its end.
void leaky_loop(int turns, void (*inside)(), void (*after)()) {
  for (int turn = 0; turn < turns; ++turn) {
    begin_region("io");
    inside();
    if (turn % 10 != 9) end_region("io");
    after();
  }
}

BOOST_AUTO_TEST_CASE(a_loop_that_skips_some_ends_has_one_row_and_one_problem, *needs_perf_event()) {
  const Profiler profiler{faults};
  const AnnotationGuard collecting = profiler.collect_annotations();
  leaky_loop(10'000, [] { touch_pages(2); }, [] {});
  for (const Report& report : {profiler.report(), profiler.report_so_far()}) {
    BOOST_TEST(calls_of(report) == "io:9000 ");
    BOOST_TEST((report.regions().size() == 1 && !report.regions().at(0).open));
    // In so many calls, ASan's fake stack makes a few hundred faults of its own.
    BOOST_TEST(within(found(report, {"io"}, faults).sum, 18'000, 18'500));
    BOOST_TEST(problems_of(report) ==
               "the region \"io\" was begun, and not ended; such visits are left out\n");
  }
}

BOOST_AUTO_TEST_CASE(regions_inside_and_after_a_skipped_end_keep_their_places) {
  const Report report = collected([] {
    for (int i = 0; i < 3; ++i) {
      const Region step = region("step");
      leaky_loop(95, [] { mark("write"); }, [] { mark("sweep"); });
    }
  });
  BOOST_TEST(calls_of(report) == "step:3 step/io:258 step/io/write:285 step/sweep:285 ");
  BOOST_TEST(report.problems().size() == 1U);
}

BOOST_AUTO_TEST_CASE(a_jump_past_two_ends_folds_both_regions) {
  const Report report = collected([] {
    for (int turn = 0; turn < 95; ++turn) {
      begin_region("a");
      begin_region("b");
      if (turn % 10 == 9) continue;
      end_region("b");
      end_region("a");
    }
  });
  BOOST_TEST(calls_of(report) == "a:86 a/b:86 ");
}

BOOST_AUTO_TEST_CASE(skipped_ends_past_the_limit_of_depth_are_a_problem) {
  const Report report = collected([] { leaky_loop(20'000, [] {}, [] {}); });
  BOOST_TEST(calls_of(report) == "io:9216 ");
  BOOST_TEST(says(problems_of(report), "more than 1024 deep"));
}

void recurse_with_a_stray_end(int levels) {
  begin_region("r");
  end_region("typo");
  if (levels > 1) recurse_with_a_stray_end(levels - 1);
  end_region("r");
}

BOOST_AUTO_TEST_CASE(a_stray_end_costs_a_recursion_no_visit) {
  const Report report = collected([] {
    for (int i = 0; i < 5; ++i) recurse_with_a_stray_end(3);
  });
  BOOST_TEST(calls_of(report) == "r:5 r/r:5 r/r/r:5 ");
  BOOST_TEST(problems_of(report) ==
             "end_region(\"typo\") came with no such region begun, and was ignored\n");
}

BOOST_AUTO_TEST_CASE(a_recursion_still_nests_after_one_of_its_ends_was_missing) {
  const Report report = collected([] {
    for (int i = 0; i < 3; ++i) {
      const Region step = region("step");
      begin_region("r");
      begin_region("r");
      end_region("r");
      if (i != 1) end_region("r");
    }
  });
  BOOST_TEST(calls_of(report) == "step:3 step/r:2 step/r/r:3 ");
}

BOOST_AUTO_TEST_CASE(a_region_that_is_begun_once_and_stays_open_keeps_its_children) {
  const Profiler profiler;
  const AnnotationGuard collecting = profiler.collect_annotations();
  begin_region("main");
  begin_region("io");
  end_region("io");
  BOOST_TEST(calls_of(profiler.report_so_far()) == "main:1 main/io:1 ");
}

BOOST_AUTO_TEST_CASE(ends_of_regions_that_lie_too_deep_end_no_others) {
  const Report report = collected([] {
    for (int i = 0; i < 1030; ++i) begin_region("level");
    for (int i = 0; i < 1029; ++i) end_region("level");
    mark("inside");
    end_region("level");
  });
  BOOST_TEST(found(report, {"level", "inside"}, "calls").sum == 1);
}

BOOST_AUTO_TEST_CASE(begins_that_lie_too_deep_and_never_end_take_no_later_end) {
  const Report report = collected([] {
    {
      const Region outer = region("outer");
      for (int i = 0; i < 1100; ++i) begin_region("leak");
    }
    for (int i = 0; i < 5; ++i) {
      begin_region("next");
      end_region("next");
    }
  });
  BOOST_TEST(calls_of(report) == "outer:1 next:5 ");
}

BOOST_AUTO_TEST_CASE(a_reset_forgets_the_visits_and_keeps_the_labels) {
  reset_profile();
  set_label("before", "any profiler");
  const Report report = collected([] {
    set_label("mesh", "coarse");
    set_label(std::string{"mesh"}, std::string{"fine"});
    mark("warm-up");
    begin_region("open");
    mark("step");
    reset_profile();
    mark("step");
    end_region("open");
  });
  BOOST_TEST(calls_of(report) == "open:1 open/step:1 ");
  BOOST_TEST((report.labels() == std::map<std::string, std::string>{{"mesh", "fine"}}));
  BOOST_TEST(problems_of(report) == "");
}

BOOST_AUTO_TEST_CASE(a_reset_and_a_label_do_nothing_once_the_profiler_has_ended) {
  std::optional<Profiler> profiler{std::in_place};
  const AnnotationGuard collecting = profiler->collect_annotations();
  const Region open = region("open");
  profiler.reset();
  BOOST_CHECK_NO_THROW((reset_profile(), set_label("mesh", "fine")));
}

BOOST_AUTO_TEST_SUITE_END()
