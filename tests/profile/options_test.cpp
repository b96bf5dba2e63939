#include "papiary/detail/clock.hpp"
#include "profile/helpers.hpp"

BOOST_AUTO_TEST_SUITE(profiler_options)

using namespace papiary;
using namespace papiary::test;

std::string events_of(const Report& report) {
  std::string names;
  for (const Metric& metric : std::span{report.metrics()}.subspan(2)) {
    names += metric.name + (metric.instant ? "=instant " : " ");
  }
  return names;
}

Report with_events(const char* list) {
  setenv("PAPI_EVENTS", list, 1);
  return Profiler::from_environment().report();
}

BOOST_AUTO_TEST_CASE(papi_events_is_read_as_people_type_it, *needs_perf_event()) {
  for (const char* list :
       {"perf::TASK-CLOCK,perf::PAGE-FAULTS", " task-clock ;\r\n Page-Faults,\r\n",
        "task-clock=delta, page-faults = DELTA, perf::PAGE-FAULTS", "task-clock page-faults",
        "\"task-clock,page-faults\"", "\"task-clock,page-faults",
        "'task-clock,page-faults',task-clock", "'perf :: task-clock'\t\"page-faults = delta\" "}) {
    BOOST_TEST(events_of(with_events(list)) == "perf::TASK-CLOCK perf::PAGE-FAULTS ");
  }
  BOOST_TEST(events_of(with_events("page-faults:u=1=instant")) == "perf::PAGE-FAULTS:u=1=instant ");
  BOOST_TEST(refuses(PapiErrc::conflict, "both", [] { return with_events("cs=instant,cs"); }));
  BOOST_TEST(refuses(PapiErrc::no_event, "Did you mean", [] { return with_events("task-clok"); }));
}

BOOST_AUTO_TEST_CASE(none_means_time_alone) {
  for (const char* list : {"NONE", " 'none' "}) {
    const Report report = with_events(list);
    BOOST_TEST((events_of(report).empty() && report.notes().empty()));
  }
  BOOST_TEST(PAPI_is_initialized() == PAPI_NOT_INITED);
}

BOOST_AUTO_TEST_CASE(a_job_script_switches_the_subtraction_of_overhead_on) {
  const auto with_switch = [](const char* value) {
    setenv("PAPIARY_SUBTRACT_OVERHEAD", value, 1);
    return with_events("NONE");
  };
  for (const char* on : {"1", " On\r\n", "'YES'", "true"}) {
    BOOST_TEST(with_switch(on).metrics().at(1).overhead_subtracted);
  }
  for (const char* off : {"", " ", "0", " OFF ", "No", "false"}) {
    const Report report = with_switch(off);
    BOOST_TEST((!report.metrics().at(1).overhead_subtracted && report.problems().empty()));
  }
  for (const char* bad : {"maybe", "1,0"}) {
    const Report report = with_switch(bad);
    BOOST_TEST(!report.metrics().at(1).overhead_subtracted);
    BOOST_TEST(says(problems_of(report), "PAPIARY_SUBTRACT_OVERHEAD is 1, on"));
    BOOST_TEST(says(problems_of(report), bad));
  }
  unsetenv("PAPIARY_SUBTRACT_OVERHEAD");
}

BOOST_AUTO_TEST_CASE(measuring_that_takes_over_5_percent_of_the_run_is_named_with_the_remedy) {
  for (const bool subtract : {false, true}) {
    const Profiler profiler{ProfilerOptions{.subtract_overhead = subtract}};
    // The run is nothing but measuring, unless other processes take the CPU: so take the best try.
    std::string notes;
    for (int run = 0; run < 5 && !says(notes, "over 5%"); ++run) {
      profiler.reset();
      {
        const Region solve = profiler.region("solve");
        for (int step = 0; step < 100'000; ++step) visit(solve, "tiny");
      }
      notes = notes_of(profiler.report());
    }
    BOOST_TEST(says(notes, "over 5% of the run, above all in \"solve/tiny\". Mark fewer"));
    BOOST_TEST(static_cast<bool>(says(notes, "PAPIARY_SUBTRACT_OVERHEAD=1")) == !subtract);

    profiler.reset();
    for (int step = 0; step < 10; ++step) {
      const Region long_visit = profiler.region("long");
      sleep_times(5);
    }
    BOOST_TEST(!says(notes_of(profiler.report()), "over 5%"));
  }
}

BOOST_AUTO_TEST_CASE(a_list_that_is_joined_by_colons_is_told_the_separator, *needs_perf_event()) {
  for (const char* list : {"TIME:PAPI_TOT_CYC:PAPI_TOT_INS", "PAPI_TOT_CYC:PAPI_TOT_INS",
                           "perf::TASK-CLOCK:perf::PAGE-FAULTS"}) {
    BOOST_TEST(
        refuses(PapiErrc::no_event, "separator is a comma", [&] { return with_events(list); }));
  }
}

BOOST_AUTO_TEST_CASE(an_event_that_could_only_read_zero_is_unavailable, *needs_perf_event()) {
  BOOST_TEST(refuses(PapiErrc::invalid_domain, "would read 0",
                     [] { return Profiler{"page-faults:u=0"}; }));
  const Profiler profiler{{"cs:k=0", "page-faults:u=0", minor_faults}, {.skip_unavailable = true}};
  visit(profiler, "work", 500);
  const Report report = profiler.report();
  BOOST_TEST(about(found(report, {"work"}, minor_faults).sum, 500));
  BOOST_TEST(report.problems().size() == 2U);
  BOOST_TEST(says(problems_of(report), "Drop :k=0"));
}

BOOST_AUTO_TEST_CASE(with_no_events_it_takes_the_best_that_open_and_says_so) {
  const std::string best = has_pmu()          ? "PAPI_TOT_INS PAPI_TOT_CYC "
                           : has_perf_event() ? "perf::TASK-CLOCK perf::PAGE-FAULTS "
                                              : "";
  setenv("PAPI_MULTIPLEX", "1", 1);
  const Report blank = with_events(" , ");
  unsetenv("PAPI_EVENTS");
  for (const Report& report : {blank, Profiler::from_environment().report()}) {
    BOOST_TEST(events_of(report) == best);
    BOOST_TEST(says(report.notes().at(0), best.empty() ? "only time" : "the best events"));
    BOOST_TEST(problems_of(report) == "");
  }
}

BOOST_AUTO_TEST_CASE(an_event_that_cannot_be_opened_throws_unless_asked, *needs_perf_event()) {
  const long before = open_descriptors();
  BOOST_TEST(refuses(PapiErrc::no_event, "NO_SUCH", [] { return Profiler{faults, "NO_SUCH"}; }));
  BOOST_TEST(open_descriptors() == before);

  const Profiler profiler{{"NO_SUCH", "PAPI_CSR_FAL", faults}, {.skip_unavailable = true}};
  visit(profiler, "work", 500);
  const Report report = profiler.report();
  BOOST_TEST(events_of(report) == "perf::PAGE-FAULTS ");
  BOOST_TEST(about(found(report, {"work"}, faults).sum, 500));
  BOOST_TEST(says(problems_of(report), "could not count NO_SUCH: there is no event"));
  BOOST_TEST(says(problems_of(report), "could not count PAPI_CSR_FAL"));
}

BOOST_AUTO_TEST_CASE(the_domain_is_fixed_when_the_profiler_is_made, *needs_kernel_domain()) {
  const auto check = [](const Profiler& profiler) {
    on_another_thread([&] {
      const Region region = profiler.region("sleep");
      sleep_times(20);
    });
    BOOST_TEST(found(profiler.report(), {"sleep"}, switches).sum >= 20);
    BOOST_TEST(says(table_of(profiler.report()), "events in kernel mode only"));
  };
  check(Profiler{{switches}, {.domain = Domain::kernel}});
  BOOST_TEST(says(table_of(Profiler{switches}.report()), "events in user+kernel mode"));
  BOOST_TEST(says(table_of(Profiler{"cs:k"}.report()), "events in user+kernel mode"));
  BOOST_TEST(says(table_of(Profiler{"cs:k:u=0"}.report()), "events in kernel mode only"));
  check([] {
    const auto restore = Component::cpu().scoped(opt::default_domain, Domain::kernel);
    return Profiler{switches};
  }());
}

BOOST_AUTO_TEST_CASE(the_task_clock_is_not_said_to_count_user_code_alone, *needs_perf_event()) {
  const Report report = Profiler{{task_clock, faults}, {.domain = Domain::user}}.report();
  BOOST_TEST(report.metrics().at(2).domain.value_or(Domain{}) == (Domain::user | Domain::kernel));
  BOOST_TEST(says(table_of(report), "events in user mode only\n"));
  BOOST_TEST(!says(table_of(Profiler{task_clock}.report()), " mode"));
}

BOOST_AUTO_TEST_CASE(multiplexing_estimates_more_events_than_counters, *needs_pmu()) {
  std::string list;
  for (const std::string& event : twelve_instruction_counters()) list += event + ',';
  for (const char* off : {"", "0"}) {
    setenv("PAPI_MULTIPLEX", off, 1);
    BOOST_TEST(
        refuses(PapiErrc::too_many_events, "ultiplex", [&] { return with_events(list.c_str()); }));
  }

  setenv("PAPI_MULTIPLEX", "1", 1);
  const Profiler profiler = Profiler::from_environment();
  {
    const Region region = profiler.region("loop");
    run_instructions(600'000'000);
  }
  const Report report = profiler.report();
  for (const std::string& event : twelve_instruction_counters()) {
    BOOST_TEST(within(found(report, {"loop"}, event).sum, 5.82e8, 6.18e8));
  }
  BOOST_TEST(says(table_of(report), "multiplexed, so an estimate"));
}

BOOST_AUTO_TEST_CASE(events_that_fit_are_not_multiplexed, *needs_perf_event()) {
  const Profiler profiler{{task_clock, faults}, {.multiplex = Multiplex::kernel}};
  visit(profiler, "work", 500);
  BOOST_TEST(!profiler.report().metrics().back().multiplexed);
  BOOST_TEST(about(found(profiler.report(), {"work"}, faults).sum, 500));
}

BOOST_AUTO_TEST_CASE(an_old_profiler_estimates_short_visits_or_gives_no_value, *needs_pmu()) {
  const std::vector<std::string> events = twelve_instruction_counters();
  const Profiler profiler{events, {.multiplex = Multiplex::kernel}};
  spin_milliseconds(3000);
  double instructions = 0;
  for (const long long end = detail::nanoseconds_of(CLOCK_THREAD_CPUTIME_ID) + 700'000'000;
       detail::nanoseconds_of(CLOCK_THREAD_CPUTIME_ID) < end; instructions += 500'000) {
    run_instructions(600'000);
    const Region region = profiler.region("often");
    run_instructions(500'000);
  }
  {
    const Region region = profiler.region("once");
    run_instructions(2'000'000);
  }
  const Report report = profiler.report();
  for (const std::string& event : events) {
    BOOST_TEST(
        within(found(report, {"often"}, event).sum, 0.85 * instructions, 1.15 * instructions));
    BOOST_TEST(!report.find("once", event));
  }
  BOOST_TEST(says(problems_of(report), "too short to estimate"));
}

BOOST_AUTO_TEST_CASE(the_report_states_what_an_empty_region_costs, *needs_perf_event()) {
  for (const bool subtract : {false, true}) {
    const Profiler profiler{{task_clock, faults}, {.subtract_overhead = subtract}};
    visit(profiler, "work", 500);
    const Report report = profiler.report();
    BOOST_TEST(report.metrics().at(2).overhead.value_or(0) > 0);
    BOOST_TEST(report.metrics().at(3).overhead.value_or(-1) == 0);
    BOOST_TEST(about(found(report, {"work"}, faults).sum, 500));
    BOOST_TEST(says(details_of(report), subtract ? "(subtracted)" : "(included)"));
  }
}

BOOST_AUTO_TEST_SUITE_END()
