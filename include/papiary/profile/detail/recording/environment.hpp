#pragma once

// The variables that `Profiler::from_environment` reads, as job scripts have them.

#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/detail/list.hpp"
#include "papiary/detail/switch.hpp"
#include "papiary/profile/detail/recording/event_choice.hpp"

namespace papiary::detail {

// Blanks separate names too, unless the text with its blanks names an event, as a program's own
// may.
inline std::vector<std::string> events_in_environment(const char* variable,
                                                      std::source_location where) {
  const Site site{"Profiler::from_environment", where};
  std::vector<std::string> names;
  for (const ListEntry& entry : split_list(environment_value(variable), joined_by_blanks)) {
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

inline bool multiplex_in_environment(const char* variable) {
  const std::vector<ListEntry> entries = split_list(environment_value(variable));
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
          concat({"PAPIARY_LABELS is a list of name=value, and \"", label.text, "\" is left out"}));
    } else {
      plan.labels[std::string{name}] = label.quoted ? value : trimmed(value);
    }
  }
}

}  // namespace papiary::detail
