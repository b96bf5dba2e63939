#include <cmath>

#include "papiary/profile/detail/report/node_counts.hpp"
#include "reports/helpers.hpp"

BOOST_AUTO_TEST_SUITE(derived_metrics)

using namespace papiary;
using namespace papiary::test;

// For a region of two seconds with these counts; -1 if it is missing.
double value_of(const char* metric, const std::vector<std::string>& events,
                std::vector<double> counts, const char* cpu = "Neoverse") {
  counts.insert(counts.begin(), 2);
  ReportContents data = made_up_data(events, {{"loop", 0, counts}});
  data.facts["cache_line"] = "128";
  data.facts["cpu"] = cpu;
  const std::optional<Statistic> value = derive(Report::from(data)).find("loop", metric);
  return value ? value->mean() : -1;
}

BOOST_AUTO_TEST_CASE(each_ratio_is_what_the_manual_states, *boost::unit_test::tolerance(1e-12)) {
  BOOST_TEST(value_of("ipc", {"perf::CYCLES", "PAPI_TOT_INS"}, {400, 600}) == 1.5);
  BOOST_TEST(value_of("L1_miss", {"PAPI_L1_DCM", "PAPI_L1_DCA"}, {5, 200}) == 2.5);
  BOOST_TEST(value_of("L2_miss", {"PAPI_L2_DCM", "PAPI_L2_DCA"}, {50, 200}) == 25.0);
  BOOST_TEST(value_of("LLC_miss", {"perf::LLC-LOAD-MISSES", "perf::LLC-LOADS"}, {1, 8}) == 12.5);
  BOOST_TEST(value_of("branch_miss", {"PAPI_BR_MSP", "PAPI_BR_INS"}, {0, 200}) == 0.0);
  BOOST_TEST(value_of("DP_FLOPS", {"PAPI_DP_OPS"}, {6e9}) == 3e9);
  BOOST_TEST(value_of("miss_bandwidth", {"PAPI_L3_TCM"}, {1000}) == 64'000.0);
  BOOST_TEST(
      value_of("bandwidth",
               {"skx_unc_imc0::UNC_M_CAS_COUNT:ALL:cpu=0", "skx_unc_imc0::UNC_M_CAS_COUNT:RD:cpu=0",
                "skx_unc_imc1::UNC_M_CAS_COUNT:ALL:cpu=24"},
               {100, 50, 300}) == 12'800.0);
  BOOST_TEST(value_of("watts",
                      {"rapl:::PACKAGE_ENERGY:PACKAGE0", "rapl:::PACKAGE_ENERGY:PACKAGE1",
                       "powercap:::ENERGY_UJ:ZONE0"},
                      {100e9, 150e9, 100e6}) == 125.0);
  BOOST_TEST(value_of("watts",
                      {"powercap:::ENERGY_UJ:ZONE0", "powercap:::ENERGY_UJ:ZONE0_SUBZONE0"},
                      {100e6, 60e6}) == 50.0);
}

BOOST_AUTO_TEST_CASE(a_preset_that_counts_something_else_on_a_cpu_gives_no_ratio_there) {
  const char* const xeon = "Intel(R) Xeon(R) Gold 6148 CPU @ 2.40GHz";
  const char* const power9 = "POWER9, altivec supported";
  const char* const power10 = "POWER10 (architected), altivec supported";
  BOOST_TEST(value_of("L2_miss", {"PAPI_L2_TCM", "PAPI_L2_TCA"}, {300, 200}, xeon) == -1);
  BOOST_TEST(value_of("L2_miss", {"PAPI_L2_DCM", "PAPI_L2_DCA"}, {300, 200}, xeon) == -1);
  BOOST_TEST(value_of("FLOPS", {"PAPI_FP_OPS"}, {8}, xeon) == 4);
  BOOST_TEST(value_of("FLOPS", {"PAPI_FP_OPS"}, {8}, power9) == -1);
  BOOST_TEST(value_of("DP_FLOPS", {"PAPI_DP_OPS"}, {8}, power10) == -1);
  BOOST_TEST(value_of("branch_miss", {"PAPI_BR_MSP", "PAPI_BR_INS"}, {1, 4}, power9) == -1);
  BOOST_TEST(value_of("branch_miss", {"PAPI_BR_MSP", "PAPI_BR_INS"}, {1, 4}, power10) == 25);
  BOOST_TEST(value_of("branch_miss", {"PAPI_BR_MSP", "perf::BRANCH-MISSES", "perf::BRANCHES"},
                      {1, 2, 4}, power9) == 50);
}

BOOST_AUTO_TEST_CASE(a_missing_input_or_a_zero_divisor_gives_no_value) {
  const std::vector<std::string> events{"PAPI_TOT_INS", "PAPI_TOT_CYC"};
  BOOST_TEST(value_of("IPC", events, {unmeasured, 5}) == -1);
  BOOST_TEST(value_of("IPC", events, {5, unmeasured}) == -1);
  BOOST_TEST(value_of("IPC", events, {5, 0}) == -1);
  BOOST_TEST(value_of("IPC", {"PAPI_TOT_INS"}, {5}) == -1);
}

BOOST_AUTO_TEST_CASE(a_rate_is_of_all_ranks_together_and_needs_the_counts_of_all) {
  const Report sample = sample_report();
  ReportContents data{sample.over(), sample.participants(), sample.metrics(), sample.regions()};
  data.metrics[2].name = "PAPI_FP_OPS";
  const Report report = derive(Report::from(data));
  BOOST_TEST(report.find("solve", "FLOPS").value_or(Statistic{}).mean() == 6e9);
  BOOST_TEST(!report.find({"solve", "output"}, "FLOPS"));
}

BOOST_AUTO_TEST_CASE(energy_that_was_read_for_only_part_of_a_teams_time_gives_no_watts) {
  ReportContents data = made_up_data({"powercap:::ENERGY_UJ:ZONE0"}, {{"loop", 0, {2, 1e8}}});
  data.metrics[2].scope = EventScope::node;
  data.regions[0].statistics[1] = Statistic{3, 1, 2, 0, 2};
  BOOST_TEST(derive(Report::from(data)).find("loop", "watts").has_value());
  data.regions[0].statistics[1] = Statistic{3, 1, 2, 1, 2};
  BOOST_TEST(!derive(Report::from(data)).find("loop", "watts"));
}

BOOST_AUTO_TEST_CASE(energy_that_one_rank_of_each_node_read_gives_watts_only_if_it_covers_all) {
  // Four ranks, of which the slowest takes 2 s, use 100 J on the nodes that counted the loop.
  const auto watts = [](int nodes, int counting, double least_time, int slowest) {
    ReportContents data =
        made_up_data({"powercap:::ENERGY_UJ:ZONE0"}, {{"rest", 0, {1, 1}}, {"loop", 0, {2, 1e8}}});
    data.over = StatisticsOver::ranks;
    data.participants = 4;
    data.caveats = {Caveat::one_reader_per_node};
    data.metrics[2].scope = EventScope::node;
    data.regions[0].statistics[2] = Statistic{1.0 * nodes, 1, 1, 0, nodes};
    data.regions[1].statistics[1] = Statistic{6 + least_time, least_time, 2, slowest, 4};
    data.regions[1].statistics[2] = Statistic{1e8, 1e8 / counting, 1e8 / counting, 0, counting};
    const std::optional<Statistic> value = derive(Report::from(data)).find("loop", "watts");
    return value ? std::lround(value->mean()) : -1;
  };
  BOOST_TEST(watts(2, 2, 1.95, 3) == 50);
  BOOST_TEST(watts(2, 1, 1.95, 3) == -1);
  BOOST_TEST(watts(2, 2, 1, 0) == -1);
  BOOST_TEST(watts(1, 1, 1, 0) == 50);
  BOOST_TEST(watts(1, 1, 1, 3) == -1);
}

BOOST_AUTO_TEST_CASE(the_views_show_them_unasked_and_the_metrics_stay_as_they_are) {
  const Report report = made_up({"PAPI_FP_OPS", "PAPI_BR_MSP", "PAPI_BR_INS"},
                                {{"outer", 0, {4, 8e9, 30, 300}}, {"inner", 1, {1, 6e9, 20, 100}}});
  BOOST_TEST(says(squeezed(shown(report)), " 20.0 6.00 G\n"));
  BOOST_TEST(
      says(squeezed(shown(report, {.flat = true})), "outer 1 75.0% 3.00 s 2.00 G 10 200 5.00\n"));
  BOOST_TEST(says(page_of(report), "FLOP/s"));
  BOOST_TEST((report.metrics().size() == 5 && !report.find("outer", "FLOPS")));
  BOOST_TEST(shown(derive(report)) == shown(report));
  BOOST_TEST((derive(derive(report)) == derive(report)));
}

BOOST_AUTO_TEST_CASE(a_program_adds_a_formula_of_its_own) {
  const Report report =
      made_up({"cells"}, {{"a", 0, {2, 500}}, {"b", 0, {0, 7}}, {"c", 0, {1, unmeasured}}});
  Formula speed{"speed", "cells/s", {" CELLS", "time"}, [](auto in) { return in[0] / in[1]; }};
  const Report more = derive(report, speed);
  BOOST_TEST(more.find("a", "speed").value_or(Statistic{}).mean() == 250);
  BOOST_TEST((!more.find("b", "speed") && !more.find("c", "speed")));
  BOOST_TEST(says(shown(more), "cells/s"));
  BOOST_TEST(says(refusal([&] { return derive(more, speed); }), "already"));
  BOOST_TEST(says(refusal([&] { return derive(more, {.name = "idle"}); }), "needs a name and a"));

  speed.inputs[0] = "cels";
  BOOST_TEST(!derive(report, speed).find("a", "speed"));
  BOOST_TEST(says(derive(report, speed).problems().at(0).message, "\"cels\" is not among"));
}

BOOST_AUTO_TEST_SUITE_END()
