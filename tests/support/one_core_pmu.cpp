// Preloaded, it keeps PAPI's perf_event working on a CPU that libpfm4 does not know. PAPI wants
// exactly one PMU for the cores, so the raw PMU poses as that.

#include <cstdlib>
#include <string_view>

#include "libpfm.hpp"

using papiary::test::PmuInfo;

extern "C" int pfm_get_pmu_info(int id, PmuInfo* info) {
  if (const int failure = papiary::test::real_pmu_info(id, info)) return failure;
  if (std::getenv("LIBPFM_FORCE_PMU") != nullptr) return 0;  // That gives PAPI one already.
  if (info->kind == PmuInfo::Kind::core) info->kind = PmuInfo::Kind::of_the_kernel;
  if (std::string_view{info->name} == "perf_raw") {
    info->kind = PmuInfo::Kind::core;
    info->counters = 6;
    info->fixed_counters = 0;
  }
  return 0;
}
