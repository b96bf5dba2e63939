#pragma once

/// @file
/// The options of a `Component`.

#include <papi.h>

#include <vector>

#include "papiary/papi/address_map.hpp"
#include "papiary/papi/component.hpp"
#include "papiary/papi/component_info.hpp"
#include "papiary/papi/detail/names/lookup.hpp"

namespace papiary {
namespace detail {

// PAPI returns these as the call's result. No result is an error: the index is valid, and -1,
// which is also PAPI_EINVAL, is how some disabled components say that they have no counters.
template <class T, int Constant>
T component_number(const Site& site, const Component& component) {
  const Call call{site};
  return static_cast<T>(PAPI_get_cmp_opt(Constant, nullptr, component.index()));
}

inline ComponentInfo read_component_info(const Site& site, const Component& component) {
  const Call call{site};
  is_enabled(call, component.index());
  PAPI_option_t option{};
  call.check(PAPI_get_cmp_opt(PAPI_COMPONENTINFO, &option, component.index()), "PAPI_get_cmp_opt");
  ComponentInfo info = to_component_info(*option.cmp_info);
  if (component.index() != cpu_component) return info;
  if (papi_lacks_cpu()) {
    info.description += concat({". ", direct_counting_remark()});
    info.pmus = {"perf", "perf_raw"};
    info.native_events = static_cast<int>(open_kernel_events().size());
    info.overflow_signal = 0;
    info.hardware_overflow = info.precise_overflow = info.fast_read = false;
  }
  info.description += forced_pmu_remark();
  if (info.preset_events == 0 && can_count(cpu_component)) {
    for (const auto& pair : stand_ins) {
      info.preset_events += stand_in_here(call, std::string{pair.preset}).empty() ? 0 : 1;
    }
  }
  return info;
}

inline int read_hardware_counters(const Site& site, const Component& component) {
  const Call call{site};
  if (component.index() != cpu_component || !papi_lacks_cpu()) {
    return component_number<int, PAPI_MAX_HWCTRS>(call, component);
  }
  const int counters = hardware_counters();
  const char* const subject = "the number of counters";
  if (errno == EMFILE || errno == ENFILE) fail_no_descriptors(call, subject);
  if (counters == 0 && !lacks_pmu()) fail_not_permitted(call, subject);
  return counters;
}

inline std::vector<AddressMap> read_shared_libraries(const Site& site, const Component& component) {
  const Call call{site};
  if (lacks_descriptors(1)) fail_no_descriptors(call, "reading the process's address map");
  PAPI_option_t option{};
  call.check(PAPI_get_cmp_opt(PAPI_SHLIBINFO, &option, component.index()), "PAPI_get_cmp_opt");
  std::vector<AddressMap> libraries;
  for (int i = 0; i < option.shlib_info->count; ++i) {
    const PAPI_address_map_t& map = option.shlib_info->map[i];
    libraries.push_back(to_address_map(map.name, map));
  }
  return libraries;
}

inline void write_default_domain(const Site& site, const Component& component,
                                 const Domain& domain) {
  const Call call{site};
  const Domain usable = usable_domain(call, component.index(), domain);
  call.check(set_default_domain(component.index(), static_cast<int>(usable)), "PAPI_set_opt");
}

inline void write_default_granularity(const Site& site, const Component& component,
                                      const Granularity& granularity) {
  const Call call{site};
  require_granularity(call, component.index(), granularity);
  call.check(set_default_granularity(component.index(), static_cast<int>(granularity)),
             "PAPI_set_opt");
}

}  // namespace detail

namespace opt {

/// The domain that a set takes when it gets its first event (PAPI_DEFDOM).
inline constexpr OptionTag<OptionScope::component, Domain, OptionAccess::read_write> default_domain{
    detail::component_number<Domain, PAPI_DEFDOM>, detail::write_default_domain};

/// The granularity that a set takes when it gets its first event (PAPI_DEFGRN).
inline constexpr OptionTag<OptionScope::component, Granularity, OptionAccess::read_write>
    default_granularity{detail::component_number<Granularity, PAPI_DEFGRN>,
                        detail::write_default_granularity};

/// How many counters it has (PAPI_MAX_HWCTRS). This is the CPU model's figure, also in a virtual
/// machine that hides them; a disabled component gives 0 or -1. For a CPU that PAPI does not know,
/// it is how many the kernel gives.
inline constexpr OptionTag<OptionScope::component, int, OptionAccess::read> max_hardware_counters{
    detail::read_hardware_counters};

/// How many events a multiplexed set can hold (PAPI_MAX_MPX_CTRS).
inline constexpr OptionTag<OptionScope::component, int, OptionAccess::read> max_multiplex_counters{
    detail::component_number<int, PAPI_MAX_MPX_CTRS>};

/// Its description and abilities (PAPI_COMPONENTINFO).
inline constexpr OptionTag<OptionScope::component, ComponentInfo, OptionAccess::read>
    component_info{detail::read_component_info};

/// The shared libraries that the process has loaded (PAPI_SHLIBINFO).
inline constexpr OptionTag<OptionScope::component, std::vector<AddressMap>, OptionAccess::read>
    shared_libraries{detail::read_shared_libraries};

}  // namespace opt
}  // namespace papiary
