#pragma once

#include <papi.h>

#include <cstring>

namespace papiary::test {

/// Whether PAPI, which must be running, has disabled perf_event because of libpfm4.
inline bool libpfm4_lacks_cpu() {
  const PAPI_component_info_t& info = *PAPI_get_component_info(0);
  return info.disabled != 0 && std::strstr(info.disabled_reason, "libpfm4") != nullptr;
}

}  // namespace papiary::test
