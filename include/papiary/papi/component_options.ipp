#pragma once

#include "papiary/papi/component_options.hpp"

#include <papi.h>

#include "papiary/papi/detail/names/lookup.hpp"
#include "papiary/papi/detail/runtime/address_maps.hpp"

namespace papiary::detail {

inline ComponentInfo to_component_info(const PAPI_component_info_t& from) {
  ComponentInfo info;
  info.name = from.name;
  info.short_name = from.short_name;
  info.description = from.description;
  info.version = from.version;
  info.support_version = from.support_version;
  info.kernel_version = from.kernel_version;
  for (const char* pmu : from.pmu_names) {
    if (pmu != nullptr) info.pmus.emplace_back(pmu);
  }
  info.preset_events = from.num_preset_events;
  info.native_events = from.num_native_events;
  info.domains = static_cast<Domain>(from.available_domains);
  for (int bit = PAPI_GRN_MIN; bit <= PAPI_GRN_MAX; bit *= 2) {
    if ((from.available_granularities & bit) != 0) info.granularities.push_back(Granularity{bit});
  }
  info.overflow_signal = from.hardware_intr_sig;
  info.hardware_overflow = from.hardware_intr != 0;
  info.precise_overflow = from.precise_intr != 0;
  info.kernel_multiplex = from.kernel_multiplex != 0;
  info.fast_read = from.fast_counter_read != 0;
  info.attach = from.attach != 0;
  info.cpu = from.cpu != 0;
  info.inherit = from.inherit != 0;
  return info;
}

// PAPI returns these as the call's result. No result is an error: the index is valid, and -1,
// which is also PAPI_EINVAL, is how some disabled components say that they have no counters.
template <class T, int Constant>
T component_number(const Site& site, const Component& component) {
  const Call call{site};
  return static_cast<T>(PAPI_get_cmp_opt(Constant, nullptr, component.index()));
}

PAPIARY_DETAIL_INLINE ComponentInfo read_component_info(const Site& site,
                                                        const Component& component) {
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

PAPIARY_DETAIL_INLINE int read_hardware_counters(const Site& site, const Component& component) {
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

PAPIARY_DETAIL_INLINE std::vector<AddressMap> read_shared_libraries(const Site& site,
                                                                    const Component& component) {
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

PAPIARY_DETAIL_INLINE void write_default_domain(const Site& site, const Component& component,
                                                const Domain& domain) {
  const Call call{site};
  const Domain usable = usable_domain(call, component.index(), domain);
  call.check(set_default_domain(component.index(), static_cast<int>(usable)), "PAPI_set_opt");
}

PAPIARY_DETAIL_INLINE void write_default_granularity(const Site& site, const Component& component,
                                                     const Granularity& granularity) {
  const Call call{site};
  require_granularity(call, component.index(), granularity);
  call.check(set_default_granularity(component.index(), static_cast<int>(granularity)),
             "PAPI_set_opt");
}

PAPIARY_DETAIL_INLINE Domain read_default_domain(const Site& site, const Component& component) {
  return component_number<Domain, PAPI_DEFDOM>(site, component);
}

PAPIARY_DETAIL_INLINE Granularity read_default_granularity(const Site& site,
                                                           const Component& component) {
  return component_number<Granularity, PAPI_DEFGRN>(site, component);
}

PAPIARY_DETAIL_INLINE int read_multiplex_counters(const Site& site, const Component& component) {
  return component_number<int, PAPI_MAX_MPX_CTRS>(site, component);
}

}  // namespace papiary::detail
