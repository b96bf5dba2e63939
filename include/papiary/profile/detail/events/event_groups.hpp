#pragma once

// From a group's name, such as "cache", to the events that its ratios need on this machine.

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/papi/detail/names/lookup.hpp"
#include "papiary/papi/probe.hpp"
#include "papiary/profile/detail/events/event_patterns.hpp"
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

// Of several names, the first that suits a ratio and opens. If none opens, the first that suits, so
// that adding it gives the cause.
inline std::vector<std::string> events_for(const Site& site, std::string_view names) {
  if (names == "time") return {};
  if (has_wildcard(names)) return events_matching(Call{site}, names);
  const std::string cpu = cpu_model("");
  std::string_view first;
  std::string_view flaw;
  while (!names.empty()) {
    const std::string_view name = take_until(names, " ");
    flaw = flaw_of(name, cpu);
    if (!flaw.empty()) continue;
    if (is_event(site, name) && probe(name)) return {std::string{name}};
    if (first.empty()) first = name;
  }
  if (first.empty()) site.fail(PapiErrc::not_supported, {flaw});
  return {std::string{first}};
}

// How much a row's failure tells the user. Most rows are for other machines, and merely absent.
inline int weight_of(const PapiError& error) noexcept {
  if (error.code() == PapiErrc::no_event || error.code() == PapiErrc::no_component) return 0;
  if (error.code() == PapiErrc::component_disabled) return 1;
  return error.code() == PapiErrc::too_many_events ? 3 : 2;
}

// Opens the events of the first row of the ratio that works. If no row works, returns the
// weightiest error, and of equals the last, since later rows have the more general events.
template <class AddAll>
std::optional<PapiError> choose_ratio(const Site& site, std::string_view name, AddAll add_all) {
  std::optional<PapiError> failure;
  for (const Ratio& row : ratio_table) {
    if (row.name != name) continue;
    try {
      std::vector<std::string> events = events_for(site, row.above);
      for (const std::string& event : events_for(site, row.below)) events.push_back(event);
      add_all(events);
      return std::nullopt;
    } catch (const PapiError& error) {
      if (!failure || weight_of(error) >= weight_of(*failure)) failure = error;
    }
  }
  return failure;
}

// Whether one reason can stand for both. An event that is lacking says nothing about another.
inline bool have_one_cause(const PapiError& a, const PapiError& b) noexcept {
  const bool of_event = a.code() == PapiErrc::no_event || a.code() == PapiErrc::not_supported;
  return a.code() == b.code() && (!of_event || a.message() == b.message());
}

// `add_all(events)` opens all of them, or throws and opens none. Returns what the group
// cannot give, and why.
template <class AddAll>
std::vector<std::string> choose_group(const Site& site, std::string_view group, AddAll add_all) {
  std::vector<std::string> problems;
  std::string lacking;
  std::optional<PapiError> last_failure;
  std::string_view previous;
  for (const Ratio& ratio : ratio_table) {
    if (!is_in_group(ratio, group) || std::exchange(previous, ratio.name) == ratio.name) continue;
    const std::optional<PapiError> failure = choose_ratio(site, ratio.name, add_all);
    if (!failure) continue;
    if (!last_failure || !have_one_cause(*last_failure, *failure)) {
      lacking.clear();
      problems.emplace_back();
    }
    last_failure = failure;
    add_to_list(lacking, ", ", ratio.name);
    problems.back() =
        concat({"the group ", ratio.group, " cannot give ", lacking, ": ", reason_of(*failure)});
  }
  return problems;
}

}  // namespace papiary::detail
