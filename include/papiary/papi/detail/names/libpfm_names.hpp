#pragma once

// The names of the CPU's native events, asked of libpfm4. PAPI's own listing gives each alias, such
// as perf::PAGE-FAULTS, a new code, and so voids the code that the application may hold.

#include <dlfcn.h>

#include <cstddef>
#include <string>

#include "papiary/papi/detail/runtime/components.hpp"

namespace papiary::detail {

// The starts of pfm_pmu_info_t and pfm_event_info_t, with room for the rest. papiary needs neither
// libpfm4's header nor its symbols to link.
struct LibpfmPmu {
  const char* name;
  const char* description;
  std::size_t size;
  int id, type, events, first_event;
  char rest[64];
};

struct LibpfmEvent {
  const char* name;
  char rest[128];
};

template <class Function>
Function* from_libpfm(const char* name) noexcept {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

// A line for each event. There are none if libpfm4 is linked statically, and not exported.
inline std::string libpfm_names(const Call& /*call*/) {
  constexpr int invalid = -2;  // PFM_ERR_INVAL, past the last PMU.
  auto* const pmu_info = from_libpfm<int(int, LibpfmPmu*)>("pfm_get_pmu_info");
  auto* const event_info = from_libpfm<int(int, int, LibpfmEvent*)>("pfm_get_event_info");
  auto* const next_event = from_libpfm<int(int)>("pfm_get_event_next");
  std::string names;
  if (pmu_info == nullptr || event_info == nullptr || next_event == nullptr) return names;
  for (int id = 0, status = 0; status != invalid; ++id) {
    LibpfmPmu pmu{};
    status = pmu_info(id, &pmu);
    bool in_use = false;
    for (const char* const used : component_at(cpu_component).pmu_names) {
      in_use = in_use || (status == 0 && used != nullptr && std::strcmp(used, pmu.name) == 0);
    }
    for (int index = in_use ? pmu.first_event : -1; index != -1; index = next_event(index)) {
      LibpfmEvent event{};
      if (event_info(index, 0, &event) == 0) names += concat({pmu.name, "::", event.name, "\n"});
    }
  }
  return names;
}

}  // namespace papiary::detail
