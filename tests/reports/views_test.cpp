#include "reports/helpers.hpp"

BOOST_AUTO_TEST_SUITE(views)

using namespace papiary;
using namespace papiary::test;

Report program() {
  return made_up({"faults"},
                 {{"main", 0, {8, 10'000}},
                  {"read", 1, {2, 2500}},
                  {"copy", 2, {1.5, 2000}},
                  {"solve", 1, {5, 3000}},
                  {"copy", 2, {2.5, 1000}}},
                 10);
}

BOOST_AUTO_TEST_CASE(the_table_shows_the_run_shares_self_values_gaps_and_ipc) {
  BOOST_TEST(shown(full_sample_report()) ==
             R"(Profile of 4 ranks, 2.50 s, with events in user mode only
solver, node7, 2030-01-02T03:04:05Z, flags=-O2 "x"

1. Imbalance costs 25% of the run. One rank works for 2.50 s and the others for 1.67 s on average.
   The extra work is in solve/sweep. Try to give the ranks equal work.
2. Idle threads cost 8% of the run. In solve/sweep the busiest has 1.25 times the mean work. Try to
   give the threads equal work, as with a dynamic schedule.

Time            computing 75%   MPI 25%
MPI efficiency  75% = load balance 75% x communication 100%

region             calls  share  ____ time ____  imbalance    PAPI_TOT_INS  PAPI_TOT_CYC   IPC
                    mean           mean    self  max/mean             mean          mean
solve                  1  80.0%  2.00 s  875 ms  1.00               3.00 G        2.00 G  1.50
  sweep              100  40.0%  1.00 s  1.00 s  1.75 rank 2        2.50 G        1.00 G  2.50
  output               1   5.0%  250 ms  250 ms  1.00               1.23 M             -     -
    ^ still open; 2 of 4 ranks; PAPI_TOT_INS: 1 of 4 ranks
(outside regions)      -  20.0%  500 ms  500 ms  -                       -             -     -

Problem on rank 1 and 1 more: could not count PAPI_TOT_CYC: "why"
Not measured: waiting for a CPU and files.
)");
}

BOOST_AUTO_TEST_CASE(the_details_have_every_column_and_note) {
  const std::string table = squeezed(shown(full_sample_report(), {.details = true}));
  for (const char* const part :
       {"\nIn MPI 25.0% of a rank's run on average, least 0.0%, most 50.0% on rank 3\n",
        "\n sweep 100 400 40.0% 1.00 s 1.00 s 375 ms 1.75 rank 2 2.00 s 1.50 2.50 G 2.50 G 10.0 G "
        "1.00 G 1.00 G 4.00 G 2.50\n",
        "\nAn empty region reads time 50.0 ns, PAPI_TOT_INS 260, PAPI_TOT_CYC 400 (included)\nA "
        "note\n"}) {
    BOOST_TEST(says(table, part));
  }
}

BOOST_AUTO_TEST_CASE(columns_give_way_so_that_the_default_events_fit_100) {
  const std::string table =
      shown(made_up({"PAPI_TOT_INS", "PAPI_TOT_CYC"},
                    {{"a", 0, {2, 4e9, 2e9}}, {std::string(42, 'b'), 1, {1, 2e9, 1e9}}}));
  std::istringstream lines{table};
  for (std::string line; std::getline(lines, line);) BOOST_TEST(line.size() <= 100U);
  BOOST_TEST(says(squeezed(table), " 50.0% 1.00 s 2.00 G 1.00 G 2.00 bbb"));
}

BOOST_AUTO_TEST_CASE(what_changes_how_the_numbers_must_be_read_stands_at_the_top) {
  detail::ReportData data = detail::data_of(program());
  data.problems = {{"no counter", 0, 1, ProblemKind::events},
                   {"lost visits", 0, 1, ProblemKind::regions}};
  data.notes = {"a choice", "a warning"};
  data.warnings = {"a warning"};
  const std::string table = shown(detail::make_report(data));
  const std::size_t rows = table.find("\nmain");
  BOOST_TEST((table.find("lost visits") < rows && table.find("a warning") < rows));
  BOOST_TEST((says(table.substr(rows), "no counter") && !says(table, "a choice")));
}

BOOST_AUTO_TEST_CASE(a_self_value_is_what_the_regions_directly_inside_leave) {
  const Report report = program();
  BOOST_TEST((report.self("main", " Faults") == 4500.0));
  BOOST_TEST((report.self({"main", "solve"}, "time") == 2.5));
  BOOST_TEST((report.self(std::vector<std::string>{"main", "read", "copy"}, "faults") == 2000.0));
  BOOST_TEST((report.self("main", "calls") == 1.0));
  BOOST_TEST((!report.self("solve", "time") && !report.self("main", "cycles")));
  BOOST_TEST(says(squeezed(shown(report, {.details = true})),
                  "\nmain 1 80.0% 8.00 s 1.00 s 10000 4500\n"));
}

BOOST_AUTO_TEST_CASE(a_self_value_that_cannot_be_known_is_missing) {
  ReportContents data = made_up_data({"faults"}, {{"a", 0, {2, 9}}, {"b", 1, {1, unmeasured}}});
  BOOST_TEST(!Report::from(data).self("a", "faults"));
  BOOST_TEST((Report::from(data).self("a", "time") == 1.0));
  data.regions[0].open = true;
  BOOST_TEST(!Report::from(data).self("a", "time"));
  // Of the two ranks in "output", one counted.
  BOOST_TEST(!sample_report().self("solve", "PAPI_TOT_INS"));
}

BOOST_AUTO_TEST_CASE(the_flat_view_joins_by_name_and_ranks_by_self_time) {
  BOOST_TEST(says(squeezed(shown(program(), {.flat = true})),
                  "\ncopy 2 40.0% 4.00 s 3000\nsolve 1 25.0% 2.50 s 2000\n"
                  "(outside regions) - 20.0% 2.00 s -\nmain 1 10.0% 1.00 s 4500\n"
                  "read 1 5.0% 500 ms 500\n"));
  BOOST_TEST(says(squeezed(shown(program(), {.flat = true, .top = 1})),
                  "3000\n4 smaller regions are not shown\n"));
}

BOOST_AUTO_TEST_CASE(the_flat_view_keeps_work_apart_from_a_call_of_the_same_name) {
  const Report report =
      made_up({}, {{"MPI_Barrier", 0, {4}}, {"MPI_Barrier", 1, {1}, RegionKind::mpi_call}});
  BOOST_TEST(says(squeezed(shown(report, {.flat = true})),
                  "\nMPI_Barrier 1 75.0% 3.00 s\nMPI_Barrier 1 25.0% 1.00 s\n"));
}

BOOST_AUTO_TEST_CASE(the_top_of_a_tree_is_its_largest_regions_in_their_places) {
  const std::string table = shown(program(), {.top = 3});
  BOOST_TEST((says(table, "\n  solve") && says(table, "\n    copy") && !says(table, " read")));
}

BOOST_AUTO_TEST_CASE(shares_are_of_the_run) {
  const std::string table = squeezed(shown(made_up({}, {{"io", 0, {0.012}}}, 0.5)));
  BOOST_TEST(says(table, "\nio 1 2.4% 12.0 ms\n(outside regions) - 97.6% 488 ms\n"));
}

BOOST_AUTO_TEST_CASE(a_report_that_has_measured_the_time_outside_gets_no_second_line_for_it) {
  const std::string table = squeezed(
      shown(made_up({}, {{"(outside regions)", 0, {3}, RegionKind::root}, {"io", 0, {1}}}, 4.5)));
  BOOST_TEST(table.ends_with("\n(outside regions) 1 75.0% 3.00 s\nio 1 25.0% 1.00 s\n"));
}

BOOST_AUTO_TEST_CASE(a_manager_beside_three_workers_has_a_quarter) {
  ReportContents data;
  data.over = StatisticsOver::ranks;
  data.participants = 4;
  data.regions = {{"manage", 0, false, {{{1, 1, 1, 0, 1}}, {{2, 2, 2, 0, 1}}}},
                  {"work", 0, false, {{{3, 1, 1, 1, 3}}, {{6, 2, 2, 1, 3}}}}};
  const std::string table = squeezed(shown(Report::from(data)));
  BOOST_TEST(says(table, "\nmanage 1 25.0% 2.00 s - <- 1 of 4 ranks\nwork 1 75.0% 2.00 s"));
}

BOOST_AUTO_TEST_CASE(shares_add_up_when_regions_ran_side_by_side) {
  const std::string table =
      squeezed(shown(made_up({}, {{"step", 0, {3}}, {"a", 1, {3}}, {"b", 1, {1}}}, 3)));
  for (const char* part : {"step 1 100.0% 3.00 s -\n", "a 1 75.0%", "b 1 25.0%", "side by side"}) {
    BOOST_TEST(says(table, part));
  }
}

BOOST_AUTO_TEST_CASE(a_self_time_that_threads_may_have_overlapped_is_missing) {
  const auto with_slowest = [](int of_a, int of_b) {
    ReportContents data = made_up_data({}, {{"step", 0, {5}}, {"a", 1, {2}}, {"b", 1, {2}}});
    data.participants = 3;
    data.regions[1].statistics[detail::time_metric] = detail::single(2, of_a);
    data.regions[2].statistics[detail::time_metric] = detail::single(2, of_b);
    return Report::from(data);
  };
  BOOST_TEST((with_slowest(1, 1).self("step", "time") == 1.0));
  const Report apart = with_slowest(1, 2);
  BOOST_TEST((!apart.self("step", "time") && apart.self("step", "calls") == 1.0));
  BOOST_TEST(says(squeezed(shown(apart, {.flat = true})), "\nstep 1 - -\n"));
  std::ostringstream folded;
  write_folded(folded, apart);
  BOOST_TEST(folded.str().starts_with("step 1000000000\n"));  // It keeps its width of 5 s.
}

BOOST_AUTO_TEST_CASE(so_is_that_around_a_team_region_and_a_thread_outside_the_team) {
  ReportContents data = made_up_data({}, {{"step", 0, {5}}, {"team", 1, {2}}, {"io", 1, {2}}});
  data.participants = 3;
  data.regions[1].statistics[detail::time_metric] = Statistic{4, 2, 2, 1, 2};
  data.regions[1].extras[Extra::team_cpu_time] = {4, 2, 2, 0, 2};
  BOOST_TEST((Report::from(data).self("step", "time") == 1.0));
  data.regions[2].statistics[detail::time_metric] = detail::single(2, 2);
  BOOST_TEST(!Report::from(data).self("step", "time"));
}

BOOST_AUTO_TEST_CASE(so_is_the_time_outside_such_regions) {
  ReportContents data = made_up_data({}, {{"a", 0, {2}}, {"b", 0, {2}}});
  data.participants = 2;
  data.run_time = detail::single(5, 0);
  data.regions[1].statistics[detail::time_metric] = detail::single(2, 1);
  BOOST_TEST(says(squeezed(shown(Report::from(data))), "\n(outside regions) - - - -\n"));
}

BOOST_AUTO_TEST_CASE(regions_that_all_threads_share_evenly_are_phases_that_leave_a_self_time) {
  ReportContents data = made_up_data({}, {{"step", 0, {5}}, {"a", 1, {2}}, {"b", 1, {2}}});
  data.participants = 2;
  data.regions[1].statistics[detail::time_metric] = Statistic{3.9, 1.9, 2, 0, 2};
  data.regions[2].statistics[detail::time_metric] = Statistic{3.9, 1.9, 2, 1, 2};
  BOOST_TEST((Report::from(data).self("step", "time") == 1.0));
}

BOOST_AUTO_TEST_CASE(a_long_name_stays_whole_on_the_line_of_its_numbers) {
  const std::string name = std::string(150, 'Z') + " (int, int)";
  const std::string table = shown(made_up({}, {{name, 0, {3}}, {"bell\a\nline", 0, {1}}}));
  BOOST_TEST(says(
      table, "\n    1  75.0%  3.00 s  " + name + "\n    1  25.0%  1.00 s  bell\\x07\\x0aline\n"));
}

BOOST_AUTO_TEST_CASE(c1_and_bidirectional_controls_are_escaped) {
  const std::string name =
      "a\xc2\x9b"
      "2J\xe2\x80\xae"
      "b\xe2\x81\xa6";  // NOLINT(misc-misleading-bidirectional)
  const Report report = made_up({}, {{name, 0, {1}}});
  for (const std::string& text : {shown(report), page_of(report), printed(MetricChange{{name}})}) {
    BOOST_TEST(says(text, "a\\u009b2J\\u202eb\\u2066"));
    BOOST_TEST(text.find("\xc2\x9b") == text.npos);
  }
}

BOOST_AUTO_TEST_CASE(self_values_shares_and_folded_stacks_agree) {
  // The regions in "step" ran side by side, and "main" did one second of work outside "step".
  const Report report =
      made_up({}, {{"main", 0, {3}}, {"step", 1, {2}}, {"a", 2, {2}}, {"b", 2, {2}}});
  std::ostringstream folded;
  write_folded(folded, report);
  BOOST_TEST((report.self("main", "time") == 1.0));
  BOOST_TEST(folded.str().starts_with("main 1000000000\n"));
  BOOST_TEST(says(squeezed(shown(report, {.flat = true})), "\nmain 1 20.0% 1.00 s\n"));
}

BOOST_AUTO_TEST_CASE(contents_that_make_no_report_are_refused) {
  const auto why = [](void (*damage)(ReportContents&)) {
    ReportContents contents = made_up_data({}, {{"a", 0, {1}}, {"b", 0, {1}}});
    damage(contents);
    return refusal([&] { return Report::from(contents); });
  };
  BOOST_TEST(says(why([](auto& c) { c.metrics = {{.name = "faults"}}; }), "calls and time"));
  BOOST_TEST(says(why([](auto& c) { c.regions[1].depth = 2; }), "\"b\" lies too deep"));
  BOOST_TEST(says(why([](auto& c) { c.regions[1].depth = SIZE_MAX; }), "\"b\" lies too deep"));
  BOOST_TEST(says(why([](auto& c) { c.regions[1].name = "a"; }), "comes twice"));
  BOOST_TEST(says(why([](auto& c) { c.regions[0].statistics.clear(); }), "for each metric"));
  BOOST_TEST(
      says(why([](auto& c) { c.regions[0].statistics[1] = Statistic{}; }), "no contributors"));
  BOOST_TEST(says(why([](auto& c) { c.regions[0].extras[Extra::open_time]; }), "no contributors"));
  BOOST_TEST(
      says(why([](auto& c) { c.regions[0].series[SeriesOver::ranks].width = 3; }), "a power of 2"));
}

BOOST_AUTO_TEST_CASE(wide_characters_and_accents_stay_aligned) {
  const std::string table = shown(made_up(
      {}, {{"温度計算", 0, {1}}, {"🔥 hot", 0, {1}}, {"cafe\u0301", 0, {1}}, {"größe", 0, {1}}}));
  for (const char* start : {"温度計算", "🔥 hot  ", "cafe\u0301    ", "größe   "}) {
    BOOST_TEST(says(table, start + std::string{"      1  25.0%"}));
  }
}

BOOST_AUTO_TEST_CASE(the_page_has_every_part) {
  const std::string page = page_of(full_sample_report());
  for (const char* part :
       {"<dt>host</dt><dd>node7</dd>", "-O2 &quot;x&quot;", "load balance 75%",
        R"(title="sweep 40.0%, 1.00 s" style="top:22px;left:0.00%;width:40.00%)", "Hot regions",
        "Spread over ranks", "solve / sweep", "<details open><summary", "IPC",
        "Problem on rank 1 and 1 more", "A note"}) {
    BOOST_TEST(says(page, part));
  }
}

BOOST_AUTO_TEST_CASE(the_page_of_many_regions_starts_folded_and_joins_the_small_ones) {
  std::vector<MadeUpRegion> regions{{"main", 0, {10'000}}};
  for (int i = 0; i < 10'000; ++i) regions.push_back({"part " + std::to_string(i), 1, {1}});
  const std::string page = page_of(made_up({}, regions));
  BOOST_TEST((page.find("<details open>") == page.npos && page.find("part 9999<") != page.npos));
  BOOST_TEST(page.find("(10000 small regions) 100.0%") != page.npos);
  BOOST_TEST(page.size() < 3'000'000U);
}

BOOST_AUTO_TEST_SUITE_END()
