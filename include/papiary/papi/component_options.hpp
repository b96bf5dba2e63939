#pragma once

/// @file
/// The options of a `Component`.

#include <vector>

#include "papiary/papi/address_map.hpp"
#include "papiary/papi/component.hpp"
#include "papiary/papi/component_info.hpp"
#include "papiary/papi/option.hpp"

namespace papiary::detail {

// What the options below read and write through.
Domain read_default_domain(const Site& site, const Component& component);
void write_default_domain(const Site& site, const Component& component, const Domain& domain);
Granularity read_default_granularity(const Site& site, const Component& component);
void write_default_granularity(const Site& site, const Component& component,
                               const Granularity& granularity);
int read_hardware_counters(const Site& site, const Component& component);
int read_multiplex_counters(const Site& site, const Component& component);
ComponentInfo read_component_info(const Site& site, const Component& component);
std::vector<AddressMap> read_shared_libraries(const Site& site, const Component& component);

}  // namespace papiary::detail

namespace papiary::opt {

/// The domain that a set takes when it gets its component (PAPI_DEFDOM).
inline constexpr OptionTag<OptionScope::component, Domain, OptionAccess::read_write> default_domain{
    detail::read_default_domain, detail::write_default_domain, PAPI_DEFDOM};

/// The granularity that a set takes when it gets its component (PAPI_DEFGRN).
inline constexpr OptionTag<OptionScope::component, Granularity, OptionAccess::read_write>
    default_granularity{detail::read_default_granularity, detail::write_default_granularity,
                        PAPI_DEFGRN};

/// How many counters it has (PAPI_MAX_HWCTRS). This is the CPU model's figure, also in a virtual
/// machine that hides them; a disabled component gives 0 or -1. For a CPU that PAPI does not know,
/// it is how many the kernel gives.
inline constexpr OptionTag<OptionScope::component, int, OptionAccess::read> max_hardware_counters{
    detail::read_hardware_counters};

/// How many events a multiplexed set can hold (PAPI_MAX_MPX_CTRS).
inline constexpr OptionTag<OptionScope::component, int, OptionAccess::read> max_multiplex_counters{
    detail::read_multiplex_counters};

/// Its description and abilities (PAPI_COMPONENTINFO).
inline constexpr OptionTag<OptionScope::component, ComponentInfo, OptionAccess::read>
    component_info{detail::read_component_info};

/// The shared libraries that the process has loaded (PAPI_SHLIBINFO).
inline constexpr OptionTag<OptionScope::component, std::vector<AddressMap>, OptionAccess::read>
    shared_libraries{detail::read_shared_libraries};

}  // namespace papiary::opt

#ifndef PAPIARY_COMPILED
#include "papiary/papi/component_options.ipp"
#endif
