#pragma once

/// @file
/// What PAPI knows about a component.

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

template <>
inline std::string text_of(const ComponentInfo& value) {
  return concat({value.name, ": ", value.description});
}

}  // namespace detail
}  // namespace papiary
