// The Granite Rapids of `tests/nodes/run granite`. Its 12 controllers count on the CPUs 0, 1 and 3.

#include "nodes/server.hpp"

BOOST_AUTO_TEST_SUITE(granite)

using namespace papiary;
using namespace papiary::test;

BOOST_AUTO_TEST_CASE(bandwidth_is_of_both_sub_channels, *boost::unit_test::tolerance(1e-9)) {
  const Report report = report_of_loop(Profiler{"memory"});
  BOOST_TEST(amount_of(report, "bandwidth") == 64.0 * 12 * 2 * (1000 + 2000 + 4000));
}

BOOST_AUTO_TEST_SUITE_END()
