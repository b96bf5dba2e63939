#pragma once

// The functions that the tags of component_options.hpp point to. The .ipp file beside it defines
// them.

#include <vector>

#include "papiary/papi/address_map.hpp"
#include "papiary/papi/component_info.hpp"
#include "papiary/papi/option.hpp"

namespace papiary::detail {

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
