#pragma once

// PAPI_EVENTS and PAPI_MULTIPLEX, as job scripts have them.

#include <algorithm>
#include <cstdlib>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/recording/event_choice.hpp"

namespace papiary::detail {

// The entries of a variable. Quotes that a launcher has passed on separate them, as commas do.
inline std::vector<std::string> entries_of(const char* variable) {
  std::string list{Name{std::getenv(variable)}.text()};
  std::ranges::replace_if(list, [](char c) { return c == '"' || c == '\''; }, ',');
  std::vector<std::string> entries;
  for (std::string_view rest = list; !rest.empty();) {
    const std::string_view entry = trimmed(take_until(rest, ",;\r\n"));
    if (!entry.empty()) entries.emplace_back(entry);
  }
  return entries;
}

// Blanks separate names too, unless they are part of one, as a program's own events may have it.
inline std::vector<std::string> events_in_environment(std::source_location where) {
  const Site site{"Profiler::from_environment", where};
  std::vector<std::string> names;
  for (const std::string& entry : entries_of("PAPI_EVENTS")) {
    const std::string tidy = tidied(entry);
    const bool whole =
        tidy.find_first_of(" \t") != std::string::npos && is_event(site, split_instant(tidy).first);
    for (std::string_view rest = tidy; !rest.empty();) {
      const std::string_view name = take_until(rest, whole ? "" : " \t");
      if (name.empty()) continue;
      require_plain_name(site, name);
      names.emplace_back(name);
    }
  }
  return names;
}

inline bool multiplex_in_environment() {
  const std::vector<std::string> entries = entries_of("PAPI_MULTIPLEX");
  const auto says = [&](std::string_view word) {
    return same_ignoring_case(entries.front(), word);
  };
  return !entries.empty() && !says("0") && !says("off") && !says("no") && !says("false");
}

}  // namespace papiary::detail
