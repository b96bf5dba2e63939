// The Zen 3 of `tests/nodes/run epyc`. Its packages count on the CPUs 1 and 4.

#include "nodes/server.hpp"

BOOST_AUTO_TEST_SUITE(epyc)

using namespace papiary;
using namespace papiary::test;

BOOST_AUTO_TEST_CASE(energy_is_counted_on_the_cpus_that_the_kernel_names,
                     *boost::unit_test::tolerance(1e-9)) {
  const Report report = report_of_loop(Profiler{"energy"});
  BOOST_TEST(problems_of(report) == "");
  BOOST_TEST(report.metrics().at(2).name == "amd64_rapl::RAPL_ENERGY_PKG:cpu=1");
  BOOST_TEST(amount_of(report, "watts") * 0x1p32 == 2000.0 + 5000);
}

BOOST_AUTO_TEST_SUITE_END()
