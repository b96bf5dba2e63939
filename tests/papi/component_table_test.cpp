// The rows of the table for components that no test can run. The names are made as PAPI's source
// makes them.

#include "papiary/papi/detail/names/component_table.hpp"
#include "papi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(component_table)

using papiary::detail::Kind;
using papiary::detail::taken_gpu;
using papiary::test::says;

constexpr int papi_7_1 = PAPI_VERSION_NUMBER(7, 1, 0, 0);
constexpr int papi_7_2 = PAPI_VERSION_NUMBER(7, 2, 0, 0);
constexpr int papi_7_3 = PAPI_VERSION_NUMBER(7, 3, 0, 0);

const auto& traits_for(std::string_view event, int papi = papi_7_3) {
  return papiary::detail::traits_of(event.substr(0, event.find(':')), papi);
}

std::string why_single_read(std::string_view event, int papi) {
  const auto& traits = traits_for(event, papi);
  return std::string{
      papiary::detail::why_single_read(traits, papiary::detail::kind_of(traits, event))};
}

void require_kind(Kind kind, std::initializer_list<std::string_view> events) {
  for (const std::string_view event : events) {
    BOOST_TEST((papiary::detail::kind_of(traits_for(event), event) == kind), event);
  }
}

BOOST_AUTO_TEST_CASE(energy_errors_and_operations_are_sums) {
  require_kind(
      Kind::sum,
      {"nvml:::A100:device_0:total_energy_consumption", "nvml:::A100:device_0:l2_single_ecc_errors",
       "rocm_smi:::energy_count:device=0", "rocm_smi:::ecc_count_correctable:device=0:block=UMC",
       "amd_smi:::energy_consumed:device=0", "amd_smi:::ecc_total_uncorrectable:device=0",
       "lmsensors:::amd_energy-isa-0000.Esocket0.energy17_input", "libmsr:::PKG_ENERGY:PACKAGE0",
       "cuda:::dram__bytes.sum:device=0", "cuda:::dram__bytes:stat=sum",
       "cuda:::event:inst_executed:device=0"});
}

BOOST_AUTO_TEST_CASE(power_temperature_and_load_are_levels) {
  require_kind(
      Kind::level,
      {"nvml:::A100:device_0:power", "nvml:::A100:device_0:gpu_utilization",
       "rocm_smi:::power_average:device=0:sensor=0", "rocm_smi:::ecc_status:device=0:block=UMC",
       "amd_smi:::energy_resolution:device=0", "amd_smi:::gfx_activity:device=0",
       "lmsensors:::coretemp-isa-0000.Core_0.temp2_input", "libmsr:::PKG_DELTA_ENERGY:PACKAGE0",
       "sensors_ppc:::PWRSYS:occ=0"});
}

BOOST_AUTO_TEST_CASE(means_rates_and_ratios_describe_a_whole_run) {
  require_kind(Kind::whole_run, {"cuda:::dram__bytes.avg:device=0", "cuda:::dram__bytes:stat=max",
                                 "cuda:::dram__bytes.sum.per_second:device=0",
                                 "cuda:::dram__bytes.per_second:stat=sum",
                                 "cuda:::metric:ipc:device=0", "topdown:::TOPDOWN_RETIRING_PERC"});
}

BOOST_AUTO_TEST_CASE(of_a_gpus_metrics_only_those_that_add_up_are_sums) {
  require_kind(Kind::sum, {"rocm:::SQ_WAVES:device=0", "rocm:::device:0:GRBM_COUNT",
                           "rocm:::TCC_HIT_sum:device=1", "rocm:::TCP_TCP_LATENCY_sum:device=0",
                           "rocp_sdk:::FETCH_SIZE:device=0",
                           "rocp_sdk:::SQ_BUSY_CYCLES:DIMENSION_INSTANCE=0:device=0",
                           "intel_gpu:::ComputeBasic.GpuTime"});
  require_kind(Kind::whole_run,
               {"rocm:::GPUBusy:device=0", "rocm:::VALUInsts:device=0", "rocm:::TA_UTIL:device=0",
                "rocm:::TA_BUSY_avr:device=0", "rocm:::TCC_TAG_STALL_PERCENT:device=0",
                "rocp_sdk:::L2CacheHit:device=0", "rocp_sdk:::TCC_WRREQ_STALL_max:device=0",
                "intel_gpu:::ComputeBasic.AvgGpuCoreFrequencyMHz"});
}

BOOST_AUTO_TEST_CASE(what_a_read_would_spoil_is_read_only_at_the_stop) {
  for (const int papi : {papi_7_1, papi_7_3}) {
    BOOST_TEST(says(why_single_read("cuda:::dram__bytes.avg:device=0", papi), "read changes it"));
    BOOST_TEST(says(why_single_read("cuda:::dram__bytes:stat=min", papi), "read changes it"));
    BOOST_TEST(why_single_read("cuda:::dram__bytes.sum:device=0", papi) == "");
  }
  BOOST_TEST(says(why_single_read("cuda:::dram__bytes:stat=sum", papi_7_2), "last record"));
  BOOST_TEST(says(why_single_read("topdown:::TOPDOWN_RETIRING_PERC", papi_7_2), "ends the run"));
  BOOST_TEST(why_single_read("rocm:::GPUBusy:device=0", papi_7_2) == "");
  // A sum beside such an event must not bring about a read at the start.
  BOOST_TEST((traits_for("cuda").reading == papiary::detail::Reading::zeroed));
}

BOOST_AUTO_TEST_CASE(a_gpu_that_is_taken_is_named_as_the_cause) {
  const auto reason = [](std::string_view component, int status) {
    const auto* const row = taken_gpu(component, status);
    return std::string{row != nullptr ? row->reason : ""};
  };
  BOOST_TEST(says(reason("cuda", PAPI_ECNFLCT), "profiled already"));
  BOOST_TEST(says(reason("cuda", PAPI_EMISC), "Another tool"));
  BOOST_TEST(says(reason("rocm", PAPI_EINVAL), "another tool"));
  BOOST_TEST(says(reason("rocp_sdk", PAPI_OK), "one set in a process"));
  // Two threads may each profile a GPU of their own, and the CPU's conflict has another cause.
  BOOST_TEST(reason("cuda", PAPI_OK) == "");
  BOOST_TEST(reason("perf_event", PAPI_ECNFLCT) == "");
}

BOOST_AUTO_TEST_SUITE_END()
