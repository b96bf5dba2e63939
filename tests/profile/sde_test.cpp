#include "papiary/sde.hpp"

#include "profile/helpers.hpp"

BOOST_AUTO_TEST_SUITE(profiler_sde, *papiary::test::needs_sde())

using namespace papiary;
using namespace papiary::test;

BOOST_AUTO_TEST_CASE(an_event_of_the_process_counts_once_and_not_once_a_thread) {
  SdeCounter<> cells{"lib", "cells"};
  const Profiler profiler{cells.event()};
  {
    const Region solve = profiler.region("solve");
    on_threads(4, [&](std::size_t) {
      const Region sweep = solve.region("sweep");
      cells.add(250);
    });
  }
  const Report report = profiler.report();
  BOOST_TEST(found(report, {"solve"}, "cells").sum == 1000);
  BOOST_TEST(!report.find({"solve", "sweep"}, "cells"));
  BOOST_TEST(says(details_of(report), "cells: of the whole process"));
}

BOOST_AUTO_TEST_CASE(an_instantaneous_event_is_averaged_and_not_subtracted) {
  SdeGauge<double> power{"lib", "power", {.scope = EventScope::node}};
  SdeCounter<double> energy{"lib", "energy"};
  const Profiler profiler{power.event(), energy.event()};
  for (const double watts : {100.0, 50.0}) {
    power.set(watts);
    const Region region = profiler.region("work");
    power.set(watts + 10);
    energy.add(0.25);
  }
  const Report report = profiler.report();
  BOOST_TEST(found(report, {"work"}, "power").mean() == 80);
  BOOST_TEST(found(report, {"work"}, "energy").sum == 0.5);
  BOOST_TEST(says(table_of(report), "power: shared by the ranks of a node"));
  BOOST_TEST(refuses(PapiErrc::invalid_argument, "average",
                     [&] { write_folded(std::cout, report, "power"); }));
}

BOOST_AUTO_TEST_CASE(a_suffix_overrides_the_kind_of_an_event) {
  SdeGauge<> level{"lib", "level"};
  const Profiler profiler{"lib::level=delta"};
  level.set(100);
  {
    const Region region = profiler.region("fill");
    level.set(130);
  }
  BOOST_TEST(found(profiler.report(), {"fill"}, "level").sum == 30);
}

BOOST_AUTO_TEST_CASE(events_of_two_components_count_at_once, *needs_perf_event()) {
  SdeCounter<> cells{"lib", "cells"};
  const Profiler profiler{faults, cells.event(), major_faults};
  {
    const Region region = profiler.region("work");
    cells.add(7);
    touch_pages(500);
  }
  BOOST_TEST(found(profiler.report(), {"work"}, "cells").sum == 7);
  BOOST_TEST(about(found(profiler.report(), {"work"}, faults).sum, 500));
}

BOOST_AUTO_TEST_CASE(a_name_with_a_blank_stays_whole_in_papi_events) {
  const SdeCounter<> steps{"lib", "time steps"};
  const SdeCounter<> cells{"lib", "cells"};
  setenv("PAPI_EVENTS", "lib::time steps, lib::cells  lib::cells", 1);
  const Report report = Profiler::from_environment().report();
  BOOST_TEST(report.metrics().size() == 4U);
  BOOST_TEST(report.metrics().at(2).name == steps.event().name());
}

BOOST_AUTO_TEST_CASE(a_set_and_two_profilers_share_software_defined_events) {
  SdeCounter<> cells{"lib", "cells"};
  SdeCounter<double> work{"lib", "work"};
  const Profiler first{cells.event()};
  Region outer = first.region("outer");
  cells.add(1);
  const Profiler second{work.event(), cells.event()};
  {
    const Region inner = second.region("inner");
    cells.add(20);
    work.add(0.5);
    BOOST_TEST(EventSet{cells.event()}.measure([&] { cells.add(300); })[0] == 300);
  }
  outer.end();
  BOOST_TEST(found(first.report(), {"outer"}, "cells").sum == 321);
  BOOST_TEST(found(second.report(), {"inner"}, "cells").sum == 320);
  BOOST_TEST(found(second.report(), {"inner"}, "work").sum == 0.5);
}

BOOST_AUTO_TEST_CASE(a_short_name_that_two_events_share_is_not_guessed) {
  SdeCounter<> first{"a", "steps"};
  const SdeCounter<> second{"b", "steps"};
  const Profiler profiler{first.event(), second.event()};
  {
    const Region region = profiler.region("work");
    first.add(3);
  }
  const Report report = profiler.report();
  BOOST_TEST(refuses(PapiErrc::no_event, "could be", [&] { return report.find("work", "steps"); }));
  BOOST_TEST(found(report, {"work"}, "a::steps").sum == 3);
  BOOST_TEST(says(table_of(report), "[2]: sde:::b::steps"));
}

BOOST_AUTO_TEST_SUITE_END()
