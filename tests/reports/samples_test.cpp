// Sampled figures, on made-up reports.

#include "papiary/profile/merge.hpp"
#include "papiary/profile/read_json.hpp"
#include "reports/helpers.hpp"
#include "reports/made_up_samples.hpp"

BOOST_AUTO_TEST_SUITE(sampled_figures)

using namespace papiary;
using namespace papiary::test;

std::string listed(const Report& report) { return squeezed(shown(report, {.functions = true})); }

bool lists(const Report& report, std::string_view line) {
  return listed(report).find(line) != std::string::npos;
}

Report read_from(const std::string& text) {
  std::istringstream stream{text};
  return read_json(stream);
}

BOOST_AUTO_TEST_CASE(an_estimate_has_the_digits_that_its_samples_support) {
  const Report report = with_samples({{"many", 123'400}, {"some", 1234}, {"few", 12}, {"rare", 4}});
  BOOST_TEST(lists(report, "\nmany 99% ~964 s "));
  BOOST_TEST(lists(with_samples({{"nearly", 124}}), " ~1.0 s "));
  BOOST_TEST(lists(report, "\nsome 1.0% ~9.6 s "));
  BOOST_TEST(lists(report, "\nfew <0.1% ~90 ms "));
  BOOST_TEST(!lists(report, "rare"));
  BOOST_TEST(json_of(report).find("rare") != std::string::npos);
}

BOOST_AUTO_TEST_CASE(ranks_that_differ_by_chance_show_no_imbalance) {
  const Report report = merge(std::vector{with_samples({{"even", 90}, {"uneven", 1000}}),
                                          with_samples({{"even", 110}, {"uneven", 3000}})});
  BOOST_TEST(lists(report, "\nuneven 95% ~15.6 s ~23.4 s 1 1.5 ~"), listed(report));
  BOOST_TEST(lists(report, "\neven 4.8% ~800 ms ~900 ms 1 ~"), listed(report));
}

BOOST_AUTO_TEST_CASE(a_report_does_not_grow_with_the_ranks_and_keeps_one_ranks_hot_code) {
  std::vector<Report> ranks;
  for (int rank = 0; rank < 100; ++rank) ranks.push_back(with_own_functions(rank, 200));
  ranks.push_back(with_samples({{"lone", 50}}));
  const Report all = merge(ranks);
  const detail::Samples& samples = *detail::data_of(all).samples;
  BOOST_TEST(samples.stacks.rows.size() == 1000U);
  BOOST_TEST(samples.functions.rows.size() == 1000U);
  // What was left out is still a part of its caller.
  BOOST_TEST(samples.stacks.rows.front().statistics[1]->sum == detail::data_of(all).cpu_time->sum);
  const RegionResult& lone =
      samples.stacks.rows.at(*samples.stacks.row_at(std::vector{"main", "lone"}));
  BOOST_TEST((*lone.statistics[0] == Statistic{50, 0, 50, 100, 101}));
}

BOOST_AUTO_TEST_CASE(samples_of_different_events_are_not_added) {
  const Report all =
      merge(std::vector{with_samples({{"f", 128}}), with_samples({{"f", 999}}, {"faults"})});
  BOOST_TEST(detail::data_of(all).samples->stacks.rows.front().statistics[1]->sum == 1);
  BOOST_TEST(lists(all, "from 128 samples of 1.00 s of CPU time, on 1 of 2 ranks\n"), listed(all));
  BOOST_TEST((all.problems().size() == 1 && all.problems().front().kind == ProblemKind::samples));
}

BOOST_AUTO_TEST_CASE(samples_are_read_back_whole_or_refused) {
  const Report report = merge(std::vector{with_own_functions(0, 3), with_own_functions(1, 3)});
  std::string text = json_of(report);
  BOOST_TEST((read_from(text) == report && report != merge(std::vector{Report{}, Report{}})));
  text.replace(text.find("\"call_sites\""), 5, "\"some");
  BOOST_TEST(refusal([&] { read_from(text); }).find("lacks \"call_sites\"") != std::string::npos);
}

BOOST_AUTO_TEST_SUITE_END()
