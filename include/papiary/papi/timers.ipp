#pragma once

#include "papiary/papi/timers.hpp"

#include "papiary/papi/detail/runtime/call.hpp"

namespace papiary {
namespace detail {

// The timers crash before PAPI has started. A thread that has made a call needs no lock to know.
inline void require_started(const Site& site) {
  if (this_thread().life == 0 || this_thread().life != *process().mark) [[unlikely]] {
    const Call call{site};
  }
}

}  // namespace detail

PAPIARY_DETAIL_INLINE RealClock::time_point RealClock::now(std::source_location where) {
  detail::require_started({"RealClock::now", where});
  return time_point{duration{PAPI_get_real_nsec()}};
}

PAPIARY_DETAIL_INLINE VirtualClock::time_point VirtualClock::now(std::source_location where) {
  detail::require_started({"VirtualClock::now", where});
  return time_point{duration{PAPI_get_virt_nsec()}};
}

PAPIARY_DETAIL_INLINE long long real_cycles(std::source_location where) {
  detail::require_started({"real_cycles", where});
  return PAPI_get_real_cyc();
}

PAPIARY_DETAIL_INLINE long long virtual_cycles(std::source_location where) {
  const detail::Site site{"virtual_cycles", where};
  detail::require_started(site);
  if (PAPI_get_opt(PAPI_CLOCKRATE, nullptr) <= 0) {
    site.fail(PapiErrc::not_supported,
              {"PAPI cannot find this CPU's clock rate. Use VirtualClock"});
  }
  return PAPI_get_virt_cyc();
}

}  // namespace papiary
