// The rows of the table for components that no test can run. The names are made as PAPI's source
// makes them.

#include "papiary/papi/detail/names/component_table.hpp"
#include "papi/helpers.hpp"

BOOST_AUTO_TEST_SUITE(component_table)

using papiary::detail::Kind;

void require_kind(Kind kind, std::initializer_list<std::string_view> events) {
  for (const std::string_view event : events) {
    const auto& traits = papiary::detail::traits_of(event.substr(0, event.find(':')));
    BOOST_TEST((papiary::detail::kind_of(traits, event) == kind), event);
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

BOOST_AUTO_TEST_SUITE_END()
