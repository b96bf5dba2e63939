#pragma once

// From a name with wildcards in the table of ratios to this machine's events. A ratio adds them up,
// so it gets all of the node's memory controllers or packages, or an error.

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/papi/detail/names/event_files.hpp"
#include "papiary/papi/detail/names/lookup.hpp"
#include "papiary/profile/detail/report/ratio_table.hpp"

namespace papiary::detail {

// A kind of uncore PMU. PAPI takes seconds to list a server's uncore events, and its list of PMUs
// is cut short, so the kernel is asked which PMUs there are.
struct UncoreKind {
  std::string_view in_libpfm;     // The `*` is the CPU's family, as in "skx" or "amd64_".
  std::string_view after_family;  // What follows the family in the name of any PMU of it.
  std::string_view in_kernel;
  int most;
};

inline constexpr UncoreKind uncore_kinds[] = {
    {"*_unc_imc#", "_unc_", "uncore_imc_#", 64},
    {"*rapl", "rapl", "power", 1},
};

// The pattern with `text` in place of the first such wildcard, if it has one.
inline std::string filled(std::string_view pattern, char wildcard, std::string_view text) {
  const std::size_t at = pattern.find(wildcard);
  if (at == pattern.npos) return std::string{pattern};
  return concat({pattern.substr(0, at), text, pattern.substr(at + 1)});
}

inline std::string_view family_of(int component, const UncoreKind& kind) noexcept {
  for (const char* const pmu : component_at(component).pmu_names) {
    std::string_view name = pmu != nullptr ? pmu : "";
    const std::string_view family = take_prefix(name, kind.after_family);
    if (!family.empty()) return family;
  }
  return {};
}

// One CPU for each socket or die that has a copy of the PMU; none if the kernel has no such PMU.
inline std::vector<int> cpus_of_pmu(std::string_view pmu) {
  const std::string mask =
      start_of_file(concat({"/sys/bus/event_source/devices/", pmu, "/cpumask"}));
  std::vector<int> cpus;
  for (std::string_view rest = trimmed(mask); !rest.empty();) {
    const std::string range{take_until(rest, ",")};  // As in "4" or "0-1".
    const int last = std::atoi(range.c_str() + (range.find('-') + 1));
    for (int cpu = std::atoi(range.c_str()); cpu <= last; ++cpu) cpus.push_back(cpu);
  }
  return cpus;
}

// The event, or for a name with a `#` those from 0 up that exist.
inline std::vector<std::string> numbered_events(const Site& site, std::string_view pattern) {
  std::vector<std::string> events;
  do {
    std::string event = filled(pattern, '#', decimal(std::ssize(events)));
    if (!is_event(site, event)) break;
    events.push_back(std::move(event));
  } while (has_wildcard(pattern));
  return events;
}

// `event` is what stands between the PMU and ":cpu=#".
inline std::vector<std::string> uncore_events(const Call& call, int component,
                                              const UncoreKind& kind, std::string_view event) {
  const std::string pmus = filled(kind.in_libpfm, '*', family_of(component, kind));
  std::vector<std::string> events;
  for (int box = 0; box < kind.most; ++box) {
    const std::string in_kernel = filled(kind.in_kernel, '#', decimal(box));
    const std::string pmu = filled(pmus, '#', decimal(box));
    for (const int cpu : cpus_of_pmu(in_kernel)) {
      const std::vector<std::string> found =
          numbered_events(call, concat({pmu, "::", event, ":cpu=", decimal(cpu)}));
      if (found.empty()) {
        call.fail(PapiErrc::no_event, {"libpfm4 has no event ", event, " for the kernel's PMU ",
                                       in_kernel, ". A newer libpfm4 or PAPI may have it"});
      }
      events.insert(events.end(), found.begin(), found.end());
    }
  }
  return events;
}

// PAPI makes one zone for each socket. Before 7.1 that may be psys, which would count the packages
// again, and in any version the zones may be too few for a package of several dies.
inline std::vector<std::string> zones_of_packages(const Site& site,
                                                  const std::vector<std::string>& zones) {
  std::vector<std::string> events;
  for (int zone = 0;; ++zone) {
    const std::string name = name_of_powercap_zone(zone);
    if (name.empty()) return events;
    if (!name.starts_with("package")) continue;
    const std::string folder = concat({powercap_zones, decimal(zone), "/"});
    require_permission(site, folder + "energy_uj");
    const auto event = std::ranges::find(zones, folder, powercap_folder);
    if (event == zones.end()) {
      site.fail(PapiErrc::not_supported,
                {"the component powercap of this PAPI has no zone for ", trimmed(name),
                 ", so the sum would be too low. Use a PAPI with the component rapl"});
    }
    events.push_back(*event);
  }
}

inline std::vector<std::string> listed_events(const Call& call, int component,
                                              std::string_view pattern) {
  std::vector<std::string> events;
  for (std::string_view names = native_names(call, component); !names.empty();) {
    const std::string_view name = take_until(names, "\n");
    if (matches(pattern, name)) events.emplace_back(name);
  }
  return events;
}

// Throws if no event matches.
inline std::vector<std::string> events_matching(const Call& call, std::string_view pattern) {
  std::string_view event = pattern;
  const std::string_view prefix = take_prefix(event, "::");
  if (prefix == "*") return {std::string{event}};  // The CPU's, whatever its PMU is called.
  const auto* const kind = std::ranges::find(uncore_kinds, prefix, &UncoreKind::in_libpfm);
  const bool uncore = kind != std::end(uncore_kinds);
  const int component = find_component(call, uncore ? "perf_event_uncore" : prefix);
  require_enabled(call, component, pattern);
  std::vector<std::string> events =
      uncore ? uncore_events(call, component, *kind, take_prefix(event, ":cpu=#"))
             : listed_events(call, component, pattern);
  if (prefix == "powercap") events = zones_of_packages(call, events);
  if (events.empty())
    call.fail(PapiErrc::no_event, {"this machine has no event like ", pattern,
                                   ". The hardware, the kernel or this PAPI lacks such a counter"});
  return events;
}

}  // namespace papiary::detail
