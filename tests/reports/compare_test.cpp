#include "papiary/profile/merge.hpp"
#include "reports/helpers.hpp"

BOOST_AUTO_TEST_SUITE(comparing)

using namespace papiary;
using namespace papiary::test;

using Paths = std::vector<std::vector<std::string>>;

Comparison example() {
  const Report before = made_up({"ins", "old"}, {{"main", 0, {10, 1000, 1}},
                                                 {"tiny", 1, {0.01, 2, 1}},
                                                 {"solve", 1, {8, 500, 1}},
                                                 {"idle", 1, {1, 0, 1}},
                                                 {"dump", 1, {0.5, 100, 1}},
                                                 {"zip", 2, {0.25, 50, 1}}});
  const Report after = made_up({"new", "ins"}, {{"main", 0, {10, 1, 1050}},
                                                {"solve", 1, {6, 1, 600}},
                                                {"dump", 2, {0.5, 1, 100}},
                                                {"idle", 1, {1, 1, 20}},
                                                {"tiny", 1, {0.03, 1, 8}}});
  return compare(before, after);
}

Paths paths_of(const std::vector<MetricChange>& changes) {
  Paths paths;
  for (const MetricChange& change : changes) paths.push_back(change.path);
  return paths;
}

BOOST_AUTO_TEST_CASE(regions_are_matched_by_path_and_metrics_by_name) {
  const std::vector<MetricChange> changes = example().changes();
  BOOST_TEST_REQUIRE(changes.size() == 12U);
  BOOST_TEST((changes[5] == MetricChange{{"main", "solve"}, "ins", 500, 600}));
  BOOST_TEST((changes[4].relative() == -0.25));
  BOOST_TEST((example().added() == Paths{{"main", "solve", "dump"}}));
  BOOST_TEST((example().removed() == Paths{{"main", "dump"}, {"main", "dump", "zip"}}));
}

BOOST_AUTO_TEST_CASE(a_region_that_came_keeps_its_long_name_on_one_line) {
  const std::string name = std::string(80, 'a') + ' ' + std::string(120, 'b');
  std::ostringstream text;
  write_table(text, compare(made_up({}, {{"main", 0, {1}}}),
                            made_up({}, {{"main", 0, {1}}, {name, 0, {1}}})));
  BOOST_TEST(says(text.str(), "\nAdded: " + name + " (1.00 s)\n"));
}

BOOST_AUTO_TEST_CASE(the_table_shows_before_after_change_and_what_came_or_went) {
  std::ostringstream text;
  write_table(text, example());
  for (const char* part : {"\n solve 1 1 = 8.00 s 6.00 s -25.0% 500 600 +20.0%\n", "0 20 from 0\n",
                           "\nAdded: main/solve/dump (500 ms)\n", "\nRemoved: main/dump/zip",
                           "Before: old is not compared", "After: new is not compared"}) {
    BOOST_TEST(says(squeezed(text.str()), part));
  }
}

BOOST_AUTO_TEST_CASE(a_regression_is_growth_beyond_the_threshold_in_a_region_that_matters) {
  BOOST_TEST((paths_of(example().regressions(" INS", 0.05)) ==
              Paths{{"main", "solve"}, {"main", "idle"}}));
  BOOST_TEST(example().regressions("ins", 0.049).size() == 3U);
  BOOST_TEST(example().regressions("time", 0).empty());
  BOOST_TEST((paths_of(example().regressions("time", 0.05, 0)) == Paths{{"main", "tiny"}}));
}

BOOST_AUTO_TEST_CASE(growth_by_a_tiny_part_of_the_earlier_run_counts_only_if_it_cannot_be_noise) {
  const auto with = [](double large, double small) {
    return made_up({"ins"}, {{"large", 0, {large, large}}, {"small", 0, {small, small}}});
  };
  const Comparison grown = compare(with(95, 5), with(95, 5.9));
  BOOST_TEST(grown.regressions("time", 0.05).empty());
  BOOST_TEST((paths_of(grown.regressions("time", 0.005)) == Paths{{"small"}}));
  BOOST_TEST((paths_of(grown.regressions("ins", 0.05)) == Paths{{"small"}}));
  BOOST_TEST(compare(with(95, 5), with(9, 5.9)).regressions("ins", 0.05).empty());
  BOOST_TEST(compare(with(95, 5), with(9, 6.1)).regressions("ins", 0.05).size() == 1U);
}

BOOST_AUTO_TEST_CASE(many_small_regions_at_the_top_may_not_all_grow) {
  for (const std::size_t count : {30U, 120U}) {
    const auto with = [&](double seconds) {
      std::vector<MadeUpRegion> regions;
      for (std::size_t i = 0; i < count; ++i) regions.push_back({std::to_string(i), 0, {seconds}});
      return made_up({}, regions);
    };
    BOOST_TEST(compare(with(4), with(5)).regressions("time", 0.05).size() == count);
  }
}

BOOST_AUTO_TEST_CASE(a_region_around_an_mpi_call_may_wait_a_little_longer_but_not_work_longer) {
  const auto with = [](double work, double wait) {
    return made_up({}, {{"solve", 0, {90}},
                        {"halo", 0, {work + wait}},
                        {"MPI_Wait", 1, {wait}, RegionKind::mpi_call}});
  };
  BOOST_TEST(compare(with(5, 5), with(5, 8)).regressions("time", 0.05).empty());
  BOOST_TEST(
      (paths_of(compare(with(5, 5), with(8, 5)).regressions("time", 0.05)) == Paths{{"halo"}}));
}

BOOST_AUTO_TEST_CASE(the_start_of_mpi_is_no_regression_in_its_row_or_around_it) {
  const auto with = [](double start, double work) {
    return made_up({"ins"}, {{"main", 0, {start + work, start + work}},
                             {"start", 1, {start, start}, RegionKind::mpi_start}});
  };
  for (const std::string metric : {"time", "ins"}) {
    BOOST_TEST(compare(with(4, 1), with(8, 1)).regressions(metric, 0, 0).empty());
    BOOST_TEST((compare(with(4, 1), with(2, 2)).regressions(metric, 0.05) ==
                std::vector<MetricChange>{{{"main"}, metric, 1, 2}}));
  }
}

BOOST_AUTO_TEST_CASE(a_gate_never_passes_for_lack_of_numbers) {
  const auto why = [](const Report& before, const Report& after, double threshold = 0.05) {
    return refusal([&] { return compare(before, after).regressions("ins", threshold); });
  };
  const Report usual = made_up({"ins"}, {{"a", 0, {1, 5}}, {"b", 0, {1, 5}}});
  BOOST_TEST(says(why(usual, Report{}), "the later report has no metric \"ins\""));
  BOOST_TEST(says(why(Report{}, usual), "the earlier report has no metric"));
  BOOST_TEST(says(why(usual, made_up({"ins"}, {{"c", 0, {1, 5}}})), "no region has ins in both"));
  BOOST_TEST(says(why(usual, made_up({"ins"}, {{"a", 0, {1, 5}}, {"b", 0, {1, unmeasured}}})),
                  "\"b\" lacks ins in the later"));
  BOOST_TEST(says(why(usual, usual, NAN), "threshold"));

  ReportContents kernel = made_up_data({"ins"}, {{"a", 0, {1, 5}}});
  kernel.metrics[2].domain = Domain::kernel;
  BOOST_TEST(says(why(usual, Report::from(kernel)), "different options"));
}

BOOST_AUTO_TEST_CASE(for_ipc_and_rates_a_fall_is_the_regression) {
  const auto with = [](double seconds, double cycles) {
    return derive(made_up({"PAPI_TOT_INS", "PAPI_TOT_CYC", "PAPI_FP_OPS"},
                          {{"a", 0, {seconds, 100, cycles, 100}}}));
  };
  for (const std::string metric : {"IPC", "FLOPS"}) {
    BOOST_TEST(compare(with(2, 200), with(1, 100)).regressions(metric, 0.05).empty());
    const Comparison worse = compare(with(1, 100), with(2, 200));
    BOOST_TEST(printed(worse.regressions(metric, 0.49).at(0)) == metric + " of a fell by 50.0%");
    BOOST_TEST(worse.regressions(metric, 0.5).empty());
  }
}

BOOST_AUTO_TEST_CASE(a_slow_rank_and_new_work_at_the_top_are_regressions) {
  const auto job = [](double first, double second) {
    return merge({made_up({}, {{"a", 0, {first}}}), made_up({}, {{"a", 0, {second}}})});
  };
  BOOST_TEST((compare(job(2, 2), job(1, 3)).regressions("time", 0.05) ==
              std::vector<MetricChange>{{{"a"}, "time", 2, 3, 1}}));
  BOOST_TEST((compare(made_up({}, {{"a", 0, {1}}}), made_up({}, {{"a", 0, {1}}, {"b", 0, {2}}}))
                  .regressions("time", 0.05) == std::vector<MetricChange>{{{"b"}, "time", 0, 2}}));
}

BOOST_AUTO_TEST_CASE(a_count_that_some_ranks_lack_is_not_compared) {
  const MetricChange output = compare(sample_report(), sample_report()).changes().at(10);
  BOOST_TEST((output == MetricChange{{"solve", "output"}, "PAPI_TOT_INS", {}, {}}));
}

BOOST_AUTO_TEST_SUITE_END()
