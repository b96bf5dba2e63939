#pragma once

// CPUs with two kinds of core. Each kind has a PMU of its own, and an event opens on one of them.

#include <dirent.h>

#include <string_view>

#include "papiary/papi/detail/names/spelling.hpp"

namespace papiary::detail {

// The end of a sentence whose subject is an event.
inline constexpr std::string_view one_kind_of_core =
    " counts on one kind of this hybrid CPU's cores only, and misses the work on the others. Bind "
    "the threads to that kind; presets and names without a PMU take the performance cores";

inline bool is_hybrid_cpu() noexcept {
  DIR* const folder = opendir("/sys/bus/event_source/devices");
  if (folder == nullptr) return false;
  int kinds = 0;
  while (const dirent* const entry = readdir(folder)) {
    const std::string_view pmu = entry->d_name;
    if (pmu.starts_with("cpu_") || pmu.starts_with("armv") || pmu.starts_with("apple_")) ++kinds;
  }
  closedir(folder);
  return kinds > 1;
}

// Whether the kernel counts the event without a PMU.
inline bool is_software_event(std::string_view name) noexcept {
  if (take_prefix(name, "::") != "perf") return false;
  name = take_until(name, ":");
  return name == "CS" || name.starts_with("PERF_COUNT_SW_") || name.ends_with("CLOCK") ||
         name.ends_with("FAULTS") || name.ends_with("SWITCHES") || name.ends_with("MIGRATIONS");
}

// `name` is that of an event of the CPU component.
inline bool counts_on_one_kind_of_core(std::string_view name) noexcept {
  return !is_software_event(name) && is_hybrid_cpu();
}

}  // namespace papiary::detail
