#pragma once

// The definitions of the derived metrics. Reports compute the metrics from this table, and named
// groups choose their events from the table. docs/reading-reports.md sums it up.

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "papiary/papi/detail/names/spelling.hpp"

namespace papiary::detail {

// above * factor / below. Blanks separate the names of one event. A name with a wildcard stands for
// the sum of all that match: `#` is a number, and `*` any text. Of rows with the same name, the
// first that applies is taken.
struct Ratio {
  std::string_view group;
  std::string_view name;
  std::string_view units;
  double factor;
  std::string_view above;
  std::string_view below;
};

// As a factor: the bytes in a cache line of the machine that made the report.
inline constexpr double cache_line_factor = 0;

// clang-format off
inline constexpr Ratio ratio_table[] = {
    {"cpu",    "IPC", "", 1,
     "PAPI_TOT_INS perf::INSTRUCTIONS perf::PERF_COUNT_HW_INSTRUCTIONS",
     "PAPI_TOT_CYC perf::CYCLES perf::CPU-CYCLES perf::PERF_COUNT_HW_CPU_CYCLES"},
    {"cache",  "L1_miss",  "%", 100, "PAPI_L1_DCM", "PAPI_L1_DCA"},
    {"cache",  "L1_miss",  "%", 100, "perf::L1-DCACHE-LOAD-MISSES", "perf::L1-DCACHE-LOADS"},
    {"cache",  "LLC_miss", "%", 100, "PAPI_L3_TCM", "PAPI_L3_TCA"},
    {"cache",  "LLC_miss", "%", 100, "perf::LLC-LOAD-MISSES", "perf::LLC-LOADS"},
    {"cache",  "L2_miss",  "%", 100, "PAPI_L2_TCM", "PAPI_L2_TCA"},
    {"cache",  "L2_miss",  "%", 100, "PAPI_L2_DCM", "PAPI_L2_DCA"},
    {"cache",  "L2_miss",  "%", 100,
     "*::L2_RQSTS:ALL_DEMAND_MISS", "*::L2_RQSTS:ALL_DEMAND_REFERENCES"},
    {"",       "cache_miss", "%", 100,
     "perf::CACHE-MISSES perf::PERF_COUNT_HW_CACHE_MISSES",
     "perf::CACHE-REFERENCES perf::PERF_COUNT_HW_CACHE_REFERENCES"},
    {"branch", "branch_miss", "%", 100,
     "PAPI_BR_MSP perf::BRANCH-MISSES perf::PERF_COUNT_HW_BRANCH_MISSES",
     "PAPI_BR_INS perf::BRANCHES perf::BRANCH-INSTRUCTIONS "
     "perf::PERF_COUNT_HW_BRANCH_INSTRUCTIONS"},
    // POWER10's two presets need the same counter.
    {"branch", "branch_miss", "%", 100, "perf::BRANCH-MISSES", "perf::BRANCHES"},
    {"flops",  "FLOPS",    "FLOP/s", 1, "PAPI_FP_OPS", "time"},
    {"flops",  "DP_FLOPS", "FLOP/s", 1, "PAPI_DP_OPS", "time"},
    {"flops",  "SP_FLOPS", "FLOP/s", 1, "PAPI_SP_OPS", "time"},
    // A controller of Granite Rapids has two sub-channels.
    {"memory", "bandwidth",       "B/s", 64, "*_unc_imc#::UNC_M_CAS_COUNT_SCH#:ALL:cpu=#", "time"},
    {"memory", "bandwidth",       "B/s", 64, "*_unc_imc#::UNC_M_CAS_COUNT:ALL:cpu=#",      "time"},
    {"",       "read_bandwidth",  "B/s", 64, "*_unc_imc#::UNC_M_CAS_COUNT_SCH#:RD:cpu=#",  "time"},
    {"",       "read_bandwidth",  "B/s", 64, "*_unc_imc#::UNC_M_CAS_COUNT:RD:cpu=#",       "time"},
    {"",       "write_bandwidth", "B/s", 64, "*_unc_imc#::UNC_M_CAS_COUNT_SCH#:WR:cpu=#",  "time"},
    {"",       "write_bandwidth", "B/s", 64, "*_unc_imc#::UNC_M_CAS_COUNT:WR:cpu=#",       "time"},
    {"memory", "miss_bandwidth",  "B/s", cache_line_factor,
     "PAPI_L3_TCM perf::LLC-LOAD-MISSES", "time"},
    {"energy", "watts", "W", 1e-9,    "rapl:::PACKAGE_ENERGY:PACKAGE#", "time"},
    {"energy", "watts", "W", 1e-6,    "powercap:::ENERGY_UJ:ZONE#",     "time"},
    {"energy", "watts", "W", 0x1p-32, "*rapl::RAPL_ENERGY_PKG:cpu=#",   "time"},
};

// Presets that PAPI defines, on some CPUs, as something other than what a ratio needs.
struct Flaw {
  std::string_view cpu;  // A part of the model's name, which reports keep as the fact "cpu".
  std::string_view presets;
  std::string_view reason;
};

inline constexpr Flaw flaw_table[] = {
    {"Intel",  "PAPI_L2_TCM PAPI_L2_DCM",
     "Intel's presets count prefetches among the L2 misses, but not among the accesses"},
    {"POWER",  "PAPI_FP_OPS PAPI_DP_OPS PAPI_SP_OPS",
     "POWER's presets count floating-point instructions, and not operations"},
    {"POWER9", "PAPI_BR_MSP", "POWER9's preset counts the mispredictions of taken branches only"},
    {"POWER9", "PAPI_BR_INS", "POWER9's preset also counts branches that never complete"},
};
// clang-format on

// Why no ratio may use the event on that CPU; empty if any may.
inline std::string_view flaw_of(std::string_view event, std::string_view cpu) noexcept {
  for (const Flaw& flaw : flaw_table) {
    if (cpu.find(flaw.cpu) == cpu.npos) continue;
    for (std::string_view presets = flaw.presets; !presets.empty();) {
      if (take_until(presets, " ") == event) return flaw.reason;
    }
  }
  return {};
}

inline bool has_wildcard(std::string_view pattern) noexcept {
  return pattern.find_first_of("*#") != pattern.npos;
}

// A `*` may only come first.
inline bool matches(std::string_view pattern, std::string_view name) noexcept {
  if (pattern.starts_with('*')) {
    for (; !name.empty(); name.remove_prefix(1)) {
      if (matches(pattern.substr(1), name)) return true;
    }
    return false;
  }
  for (const char wanted : pattern) {
    const std::size_t size = wanted == '#'
                                 ? std::min(name.find_first_not_of("0123456789"), name.size())
                                 : (name.starts_with(wanted) ? 1 : 0);
    if (size == 0) return false;
    name.remove_prefix(size);
  }
  return name.empty();
}

}  // namespace papiary::detail
