#pragma once

// From a group's name, such as "cache", to the events that its ratios need on this machine.

#include <unistd.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "papiary/papi/detail/names/listing.hpp"
#include "papiary/papi/detail/names/lookup.hpp"
#include "papiary/papi/detail/runtime/components.hpp"
#include "papiary/papi/probe.hpp"
#include "papiary/profile/detail/recording/facts.hpp"
#include "papiary/profile/detail/report/ratio_table.hpp"

namespace papiary::detail {

inline bool is_in_group(const Ratio& ratio, std::string_view group) noexcept {
  return !ratio.group.empty() && same_ignoring_case(ratio.group, trimmed(group));
}

// An event that has a group's name wins over the group.
inline bool is_event_group(const Site& site, std::string_view name) {
  for (const Ratio& ratio : ratio_table) {
    if (is_in_group(ratio, name)) return !is_event(site, name);
  }
  return false;
}

// An uncore event counts for the die of the CPU that it names.
inline std::vector<std::string> one_cpu_of_each_die() {
  std::vector<std::string> cpus;
  std::vector<std::string> dies;
  for (long cpu = 0, count = sysconf(_SC_NPROCESSORS_CONF); cpu < count; ++cpu) {
    const std::string folder = concat({"/sys/devices/system/cpu/cpu", decimal(cpu), "/topology/"});
    const std::string die =
        start_of_file(folder + "physical_package_id") + start_of_file(folder + "die_id");
    if (die.empty() || std::ranges::count(dies, die) > 0) continue;
    dies.push_back(die);
    cpus.push_back(decimal(cpu));
  }
  return cpus;
}

// A zone of powercap may be the whole platform, which would count the packages again.
inline bool is_other_than_a_package(std::string_view event) {
  if (take_prefix(event, ":ZONE").empty()) return false;
  return !start_of_file(concat({"/sys/class/powercap/intel-rapl:", event, "/name"}))
              .starts_with("package");
}

// Throws if no event matches.
inline std::vector<std::string> events_matching(const Call& call, std::string_view pattern) {
  const bool uncore = pattern.ends_with(":cpu=#");
  // An uncore event is listed without its qualifiers.
  const std::string_view listed =
      uncore ? pattern.substr(0, pattern.find(':', pattern.find("::") + 2)) : pattern;
  const int component =
      find_component(call, uncore ? "perf_event_uncore" : pattern.substr(0, pattern.find(':')));
  require_enabled(call, component, pattern);
  const std::vector<std::string> cpus = uncore ? one_cpu_of_each_die() : std::vector{std::string{}};
  std::string_view qualifiers = pattern.substr(listed.size());
  qualifiers.remove_suffix(uncore ? 1 : 0);

  std::vector<std::string> events;
  for (std::string_view names = native_names(call, component); !names.empty();) {
    const std::string_view name = take_until(names, "\n");
    if (!matches(listed, name) || is_other_than_a_package(name)) continue;
    for (const std::string& cpu : cpus) events.push_back(concat({name, qualifiers, cpu}));
  }
  if (events.empty()) call.fail(PapiErrc::no_event, {"this machine has no event like ", pattern});
  return events;
}

// Of several names, the first that opens. If none opens, the first, so that adding it gives the
// cause.
inline std::vector<std::string> events_for(const Site& site, std::string_view names) {
  if (names == "time") return {};
  if (has_wildcard(names)) return events_matching(Call{site}, names);
  for (std::string_view rest = names; !rest.empty();) {
    const std::string_view name = take_until(rest, " ");
    if (is_event(site, name) && probe(name)) return {std::string{name}};
  }
  return {std::string{take_until(names, " ")}};
}

// Opens the events of the first row of the ratio that works. If no row works, throws the last
// row's error, since that row has the most general events.
template <class AddAll>
void choose_ratio(const Site& site, const Ratio* row, AddAll add_all) {
  for (;; ++row) {
    try {
      std::vector<std::string> events = events_for(site, row->above);
      for (const std::string& event : events_for(site, row->below)) events.push_back(event);
      return add_all(events);
    } catch (const PapiError&) {
      if (row + 1 == std::end(ratio_table) || row[1].name != row->name) throw;
    }
  }
}

// `add_all(events)` opens all of them, or throws and opens none.
template <class AddAll>
void choose_group(const Site& site, std::string_view group, std::vector<std::string>& problems,
                  AddAll add_all) {
  std::string lacking;
  std::error_code cause;
  std::string_view previous;
  for (const Ratio& ratio : ratio_table) {
    if (!is_in_group(ratio, group) || std::exchange(previous, ratio.name) == ratio.name) continue;
    try {
      choose_ratio(site, &ratio, add_all);
    } catch (const PapiError& error) {
      // Ratios that have one cause share a problem.
      if (std::exchange(cause, error.code()) != error.code()) {
        lacking.clear();
        problems.emplace_back();
      }
      add_to_list(lacking, ", ", ratio.name);
      problems.back() =
          concat({"the group ", ratio.group, " cannot give ", lacking, ": ", reason_of(error)});
    }
  }
}

}  // namespace papiary::detail
