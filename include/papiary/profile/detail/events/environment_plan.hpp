#pragma once

// From PAPI_EVENTS and the other variables to a plan.

#include <source_location>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "papiary/detail/list.hpp"
#include "papiary/detail/switch.hpp"
#include "papiary/profile/detail/events/event_choice.hpp"

namespace papiary::detail {

// Blanks separate names too, unless the text with its blanks names an event, as a program's own
// may.
inline std::vector<std::string> events_in_environment(std::source_location where) {
  const Site site{"Profiler::from_environment", where};
  std::vector<std::string> names;
  for (const ListEntry& entry : split_list(environment_value("PAPI_EVENTS"), joined_by_blanks)) {
    const std::string tidy = tidied(entry.text);
    const std::vector<ListEntry> words = split_list(tidy);
    for (const ListEntry& word : words) require_plain_name(site, word.text);
    if (words.size() > 1 && is_event(site, split_instant(tidy).first)) {
      names.push_back(tidy);
    } else {
      for (const ListEntry& word : words) names.push_back(word.text);
    }
  }
  return names;
}

inline bool multiplex_in_environment() {
  const std::vector<ListEntry> entries = split_list(environment_value("PAPI_MULTIPLEX"));
  return !entries.empty() && !means_off(entries.front().text);
}

// A slip in a label is not worth losing a job, so it is a problem and no error.
inline void add_labels_in_environment(Plan& plan) {
  // A value without quotes runs to the next `name=`, so the value may be a list itself.
  const auto continues_value = [](const ListEntry& label, const ListEntry& word) {
    return label.text.find('=') != std::string::npos && word.text.find('=') == std::string::npos;
  };
  for (const ListEntry& label : split_list(environment_value("PAPIARY_LABELS"), continues_value)) {
    std::string_view value = label.text;
    const std::string_view name = trimmed(take_prefix(value, "="));
    if (name.empty()) {
      plan.problems.push_back(
          own_problem(ProblemKind::other, concat({"PAPIARY_LABELS is a list of name=value, and \"",
                                                  label.text, "\" is left out"})));
    } else {
      plan.labels[std::string{name}] = label.quoted ? value : trimmed(value);
    }
  }
}

// The variables may change the `options` too.
inline Plan plan_from_environment(ProfilerOptions& options, const CountingScope& scope,
                                  std::source_location where) {
  std::vector<std::string> events = events_in_environment(where);
  if (multiplex_in_environment() && options.multiplex == Multiplex::off) {
    options.multiplex = Multiplex::kernel;
  }
  const Switch subtract = switch_in_environment("PAPIARY_SUBTRACT_OVERHEAD");
  options.subtract_overhead = options.subtract_overhead || subtract.on;
  const bool named = !events.empty();
  options.skip_unavailable = options.skip_unavailable || !named;
  if (events.size() == 1 && same_ignoring_case(events.front(), "none")) events.clear();
  EventChoice choice{options, where, scope};
  Plan plan = named ? std::move(choice).of(events) : std::move(choice).of_best_events();
  if (!subtract.problem.empty())
    plan.problems.push_back(own_problem(ProblemKind::other, subtract.problem));
  add_labels_in_environment(plan);
  return plan;
}

}  // namespace papiary::detail
