#pragma once

/// @file
/// What PAPI knows about a component.

#include <papi.h>

#include <string>
#include <vector>

#include "papiary/papi/settings.hpp"

namespace papiary {

/// A component's description and abilities: the value of `opt::component_info`.
struct ComponentInfo {
  std::string name;                        ///< As in "perf_event".
  std::string short_name;                  ///< The prefix of its events, as in "rapl".
  std::string description;                 ///< One line.
  std::string version;                     ///< The component's own.
  std::string support_version;             ///< That of the library that it uses.
  std::string kernel_version;              ///< That of the driver that it uses.
  std::vector<std::string> pmus;           ///< The prefixes that libpfm4 gives it, as in "perf".
  int preset_events = 0;                   ///< How many presets it defines.
  int native_events = 0;                   ///< How many native events it lists.
  Domain domains{};                        ///< The levels that this process may count in.
  std::vector<Granularity> granularities;  ///< The granularities that it has.
  int overflow_signal = 0;                 ///< The signal that an overflow raises.
  bool hardware_overflow = false;          ///< Whether overflows interrupt, and need no timer.
  bool precise_overflow = false;           ///< Whether their addresses are exact.
  bool kernel_multiplex = false;           ///< Whether it has `Multiplex::kernel`.
  bool fast_read = false;                  ///< Whether it reads without a system call.
  bool attach = false;                     ///< Whether it has `opt::attach`.
  bool cpu = false;                        ///< Whether it has `opt::cpu`.
  bool inherit = false;                    ///< Whether it has `opt::inherit`.
};

namespace detail {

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

}  // namespace detail
}  // namespace papiary
