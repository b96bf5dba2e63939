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

  ReportContents kernel = detail::data_of(usual);
  kernel.metrics[2].domain = Domain::kernel;
  BOOST_TEST(says(why(usual, Report::from(kernel)), "different options"));
}

BOOST_AUTO_TEST_CASE(a_task_clock_that_was_stored_with_the_user_domain_still_compares) {
  const auto report = [](Domain domain, double nanoseconds) {
    ReportContents contents = made_up_data({"perf::TASK-CLOCK"}, {{"a", 0, {1, nanoseconds}}});
    contents.metrics[2].domain = domain;
    return Report::from(contents);
  };
  const Comparison both =
      compare(report(Domain::user, 10), report(Domain::user | Domain::kernel, 20));
  BOOST_TEST(printed(both.regressions("task-clock", 0.05).at(0)) ==
             "perf::TASK-CLOCK of a grew by 100.0%");
}

BOOST_AUTO_TEST_CASE(a_count_that_some_ranks_lack_is_not_compared) {
  const MetricChange output = compare(sample_report(), sample_report()).changes().at(10);
  BOOST_TEST((output == MetricChange{{"solve", "output"}, "PAPI_TOT_INS", {}, {}}));
}

BOOST_AUTO_TEST_SUITE_END()
