#include <cmath>

#include "papiary/profile/profiler.hpp"
#include "support/checks.hpp"
#include "support/work.hpp"

BOOST_AUTO_TEST_SUITE(over_time)

using namespace papiary;
using namespace papiary::test;

namespace {

Series visits_of(const Report& report) {
  return report.regions().at(0).series.at(SeriesOver::visits);
}

}  // namespace

BOOST_AUTO_TEST_CASE(buckets_merge_in_pairs_and_keep_every_visit) {
  const Profiler profiler;
  for (long long visits = 1; visits <= 300; ++visits) {
    profiler.region("step").end();
    const Report report = profiler.report();
    const Series series = visits_of(report);
    BOOST_TEST_REQUIRE(std::ssize(series.buckets) == (visits + series.width - 1) / series.width);
    BOOST_TEST(
        (series.buckets.size() <= 32U && (series.width == 1 || series.buckets.size() >= 16U)));
    Series::Bucket all;
    for (const auto& [count, sum] : series.buckets) all = {all.count + count, all.sum + sum};
    BOOST_TEST(all.count == static_cast<double>(visits));
    BOOST_TEST(std::abs(all.sum - report.find("step", "time").value().sum) < 1e-12);
  }
  profiler.reset();
  profiler.region("step").end();
  BOOST_TEST(visits_of(profiler.report()).width == 1);
}

BOOST_AUTO_TEST_CASE(a_slow_visit_stays_in_its_bucket) {
  const Profiler profiler;
  for (int visit = 0; visit < 1000; ++visit) {
    const Region step = profiler.region("step");
    if (visit == 5 || visit == 700) sleep_times(20);
  }
  const Series series = visits_of(profiler.report());
  BOOST_TEST_REQUIRE(series.width == 32);
  BOOST_TEST(series.buckets.at(0).sum >= 0.02);
  BOOST_TEST(series.buckets.at(700 / 32).sum >= 0.02);
}

BOOST_AUTO_TEST_SUITE_END()
