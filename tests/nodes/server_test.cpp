// PAPI and libpfm4 on the Skylake of `tests/nodes/run server`, whose counters are fake_perf.cpp.

#include "nodes/server.hpp"

#include <filesystem>
#include <fstream>

BOOST_AUTO_TEST_SUITE(server)

using namespace papiary;
using namespace papiary::test;

constexpr const char* first_socket = "skx_unc_imc0::UNC_M_CAS_COUNT:RD:cpu=0";
constexpr const char* second_socket = "skx_unc_imc0::UNC_M_CAS_COUNT:RD:cpu=1";

BOOST_AUTO_TEST_CASE(one_set_counts_both_sockets) {
  EventSet set{first_socket, second_socket};
  for (int run = 0; run < 2; ++run) {
    const Counts counts = set.measure([] { work(1000); });
    BOOST_TEST(counts[first_socket] == 1000);
    BOOST_TEST(counts[second_socket] == 2000);
  }
}

BOOST_AUTO_TEST_CASE(one_profiler_counts_both_sockets_beside_the_core) {
  const Profiler profiler{first_socket, second_socket, "PAPI_TOT_INS"};
  work(7);
  {
    const Region region = profiler.region("stream");
    work(1000);
  }
  const Report report = profiler.report();
  BOOST_TEST(found(report, {"stream"}, first_socket).sum == 1000);
  BOOST_TEST(found(report, {"stream"}, second_socket).sum == 2000);
  BOOST_TEST(found(report, {"stream"}, "PAPI_TOT_INS").sum == 1000);
  BOOST_TEST(problems_of(report) == "");
}

BOOST_AUTO_TEST_CASE(a_set_for_each_socket_runs_on_one_thread) {
  EventSet outer{first_socket};
  outer.start();
  work(10);
  BOOST_TEST(EventSet{second_socket}.measure([] { work(100); })[0] == 200);
  work(1);
  BOOST_TEST(outer.stop()[0] == 111);
}

// It is the 41st, and PAPI 6.0 lists 40.
BOOST_AUTO_TEST_CASE(the_last_of_many_boxes_counts) {
  BOOST_TEST(EventSet{"SKX_UNC_IMC5::unc_m_cas_count:wr:cpu=0"}.measure([] { work(5); })[0] == 5);
}

BOOST_AUTO_TEST_CASE(an_uncore_event_without_its_cpu_is_told_to_name_one) {
  BOOST_TEST(says(probe("skx_unc_imc0::UNC_M_CAS_COUNT:RD").reason(), ":cpu=0"));
}

BOOST_AUTO_TEST_CASE(the_kernels_energy_events_have_their_unit) {
  BOOST_TEST(describe("rapl::RAPL_ENERGY_PKG:cpu=0").units == "2^-32 J");
}

BOOST_AUTO_TEST_CASE(a_typo_does_not_list_the_thousands_of_uncore_events) {
  BOOST_TEST(Component{"perf_event_uncore"}.get(opt::component_info).native_events > 3000);
  BOOST_TEST(says(probe("PAPI_TOT_INST").reason(), "mean PAPI_TOT_INS?"));
  BOOST_TEST(says(probe("skx_unc_imc0::UNC_M_CAS_COUNTS").reason(), "native_events()"));
  // PAPI numbers the events as it meets them.
  BOOST_TEST((Event{first_socket}.code() & ~PAPI_NATIVE_MASK) < 1000);
}

BOOST_AUTO_TEST_CASE(an_event_that_lacks_its_unit_mask_is_refused_also_after_a_listing) {
  BOOST_TEST(!native_events(Component::cpu()).empty());
  BOOST_TEST((probe("skx::MEM_LOAD_RETIRED").code() == PapiErrc::bad_qualifier));
  BOOST_TEST(static_cast<bool>(probe("skx::MEM_LOAD_RETIRED:L1_HIT")));
}

BOOST_AUTO_TEST_CASE(a_short_multiplexed_run_is_refused_though_papi_claims_counters_for_all) {
  BOOST_TEST(Component::cpu().get(opt::max_hardware_counters) >= 10);
  EventSet set;
  set.set(opt::multiplex, Multiplex::kernel);
  for (int mask = 1; mask <= 10; ++mask) set.add("INST_RETIRED:ANY_P:c=" + std::to_string(mask));
  BOOST_TEST(
      refuses(PapiErrc::run_too_short, "turn", [&] { return set.measure([] { work(9); }); }));
}

BOOST_AUTO_TEST_CASE(a_zero_in_a_short_multiplexed_run_is_right_where_all_events_fit) {
  EventSet set{"PAPI_TOT_INS", "PAPI_TOT_CYC"};
  set.set(opt::multiplex, Multiplex::kernel);
  BOOST_TEST(set.measure([] {})[1] == 0);
}

// Each native event counts the work once, so a preset gives the sum of its formula's weights.
BOOST_AUTO_TEST_CASE(every_preset_counts_directly_as_it_does_in_papi) {
  int derived = 0;
  for (const EventInfo& preset : presets()) {
    if (!probe(preset.name)) continue;
    EventSet set{preset.name};
    const long long by_papi = set.measure([] { work(1000); })[0];
    set.set(opt::multiplex, Multiplex::kernel);  // Such a set is always direct.
    BOOST_TEST(set.measure([] { work(1000); })[0] == by_papi, preset.name);
    derived += by_papi != 1000 ? 1 : 0;
  }
  BOOST_TEST(derived >= 10);
  BOOST_TEST(EventSet{"PAPI_DP_OPS"}.measure([] { work(1000); })[0] == 1000 * (1 + 2 + 4 + 8));
}

BOOST_AUTO_TEST_CASE(on_a_hybrid_cpu_hardware_events_are_said_to_count_on_one_kind_of_core) {
  const auto said = [](const char* event) {
    return static_cast<bool>(says(describe(event).description, "one kind of"));
  };
  BOOST_TEST(!said("PAPI_TOT_INS"));
  for (const char* kind : {"cpu_core", "cpu_atom"}) {
    std::filesystem::create_directory(std::string{"/sys/bus/event_source/devices/"} + kind);
  }
  BOOST_TEST((said("PAPI_TOT_INS") && !said(faults) && !said(first_socket)));
  BOOST_TEST(problems_of(Profiler{"PAPI_TOT_INS", faults, first_socket}.report()) == "");
}

BOOST_AUTO_TEST_CASE(the_groups_find_every_controller_and_package_among_thousands_of_events,
                     *boost::unit_test::tolerance(1e-9)) {
  const Report report = report_of_loop(Profiler{"memory", "energy"});
  BOOST_TEST(problems_of(report) == "");
  BOOST_TEST(amount_of(report, "bandwidth") == 64.0 * 6 * (1000 + 2000));
  BOOST_TEST(amount_of(report, "watts") * 0x1p32 == 1000.0 + 2000);
  // PAPI numbers the events as it meets them, so they have not been listed.
  BOOST_TEST((Event{first_socket}.code() & ~PAPI_NATIVE_MASK) < 1000);
}

BOOST_AUTO_TEST_CASE(a_controller_that_libpfm4_lacks_gives_a_reason_and_no_low_bandwidth) {
  std::filesystem::create_directory("/sys/bus/event_source/devices/uncore_imc_6");
  std::ofstream{"/sys/bus/event_source/devices/uncore_imc_6/cpumask"} << "0,1\n";
  const Report report = report_of_loop(Profiler{"memory"});
  BOOST_TEST(!report.find("loop", "bandwidth"));
  BOOST_TEST(says(problems_of(report), "UNC_M_CAS_COUNT:ALL for the kernel's PMU uncore_imc_6"));
}

BOOST_AUTO_TEST_CASE(intels_l2_ratio_is_of_demand_requests) {
  const Profiler named{"L2_RQSTS:ALL_DEMAND_MISS", "L2_RQSTS:ALL_DEMAND_REFERENCES"};
  BOOST_TEST(found(report_of_loop(named), {"loop"}, "L2_miss").mean() == 100);
}

BOOST_AUTO_TEST_CASE(the_group_cache_takes_intels_demand_requests_for_l2) {
  const Report report = Profiler{{"cache"}, {.multiplex = Multiplex::kernel}}.report();
  BOOST_TEST(problems_of(report) == "");
  BOOST_TEST(report.metrics().back().name == "skx::L2_RQSTS:ALL_DEMAND_REFERENCES");
}

BOOST_AUTO_TEST_CASE(a_group_that_fits_in_part_names_the_rest_and_multiplexing_then_helps) {
  const Report crowded = report_of_loop(Profiler{"cpu", "flops", "cache"});
  BOOST_TEST(found(crowded, {"loop"}, "IPC").mean() == 1);
  BOOST_TEST(says(problems_of(crowded), "cannot give DP_FLOPS, SP_FLOPS: too many events"));
  BOOST_TEST(says(problems_of(crowded), "cannot give LLC_miss, L2_miss: too many events"));
  BOOST_TEST(says(problems_of(crowded), "Multiplexing would help: set PAPI_MULTIPLEX=1"));

  setenv("PAPI_EVENTS", "cpu,flops,cache", 1);
  setenv("PAPI_MULTIPLEX", "1", 1);
  const Report report = derive(Profiler::from_environment().report());
  for (const char* const ratio : {"IPC", "DP_FLOPS", "SP_FLOPS", "LLC_miss", "L2_miss"}) {
    BOOST_TEST(std::ranges::count(report.metrics(), ratio, &Metric::name) == 1, ratio);
  }
}

BOOST_AUTO_TEST_SUITE_END()
