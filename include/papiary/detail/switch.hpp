#pragma once

// Environment variables that are on or off.

#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/detail/list.hpp"

namespace papiary::detail {

// Empty if the variable is not set.
inline std::string_view environment_value(const char* variable) noexcept {
  const char* const value = std::getenv(variable);
  return value != nullptr ? trimmed(value) : "";
}

inline bool means_off(std::string_view word) noexcept {
  const auto is = [&](std::string_view off) { return same_ignoring_case(word, off); };
  return is("0") || is("off") || is("no") || is("false");
}

struct Switch {
  bool on = false;
  std::string problem{};  // Empty unless the value means neither on nor off.
};

inline Switch switch_in_environment(const char* variable, bool usually_on = false) {
  const std::string_view value = environment_value(variable);
  const std::vector<ListEntry> entries = split_list(value);
  const std::string_view word = entries.size() == 1 ? trimmed(entries.front().text) : "";
  const auto is = [&](std::string_view on) { return same_ignoring_case(word, on); };
  if (is("1") || is("on") || is("yes") || is("true")) return {true};
  if (means_off(word)) return {false};
  if (entries.empty()) return {usually_on};
  return {usually_on, concat({variable, " is 1, on, yes or true, or else 0, off, no or false. \"",
                              value, "\" is ignored"})};
}

}  // namespace papiary::detail
