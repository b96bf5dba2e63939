// PAPI's presets on the POWER9 of `tests/nodes/run power9`.

#include "nodes/server.hpp"

BOOST_AUTO_TEST_SUITE(power9)

using namespace papiary;
using namespace papiary::test;

BOOST_AUTO_TEST_CASE(flops_are_left_out_because_the_presets_count_instructions) {
  const Report group = Profiler{"flops"}.report();
  BOOST_TEST(group.metrics().size() == 2U);
  BOOST_TEST(says(problems_of(group), "give FLOPS, DP_FLOPS, SP_FLOPS: POWER's presets count"));

  const Report named = report_of_loop(Profiler{"PAPI_DP_OPS"});
  BOOST_TEST(found(named, {"loop"}, "PAPI_DP_OPS").sum == 1000);
  BOOST_TEST(!named.find("loop", "DP_FLOPS"));
}

BOOST_AUTO_TEST_CASE(mispredictions_are_the_kernels_and_not_those_of_taken_branches) {
  BOOST_TEST(says(describe("PAPI_BR_MSP").terms.at(0), "TAKEN"));
  const Report report = report_of_loop(Profiler{"branch"});
  BOOST_TEST(report.metrics().at(2).name == "perf::BRANCH-MISSES");
  BOOST_TEST(report.metrics().at(3).name == "perf::BRANCHES");
  BOOST_TEST(found(report, {"loop"}, "branch_miss").mean() == 100);
}

BOOST_AUTO_TEST_SUITE_END()
