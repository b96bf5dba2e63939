#pragma once

// Environment variables that hold a length of time.

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "papiary/detail/switch.hpp"

namespace papiary::detail {

// In nanoseconds, from a number and one of "ms", "s", "min" and "h", or no unit for seconds. It is
// 0 for text that is no such time, or a time outside what makes sense.
inline long long period_in(std::string_view text) {
  constexpr std::pair<std::string_view, double> units[] = {
      {"", 1}, {"ms", 0.001}, {"s", 1}, {"sec", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
  double number = 0;
  const char* const end = text.data() + text.size();
  const std::string_view unit = trimmed({std::from_chars(text.data(), end, number).ptr, end});
  for (const auto& [name, factor] : units) {
    const double seconds = number * factor;
    if (same_ignoring_case(unit, name) && seconds >= 0.01 && seconds <= 1e9)
      return static_cast<long long>(seconds * 1e9);
  }
  return 0;
}

struct Period {
  std::optional<long long> nanoseconds{};  // 0 for "off". Empty if the variable says nothing valid.
  std::string problem{};                   // Empty unless the value is neither a time nor "off".
};

inline Period period_in_environment(const char* variable) {
  std::string text;
  for (const ListEntry& word : split_list(environment_value(variable)))
    text += concat({word.gap, word.text});
  if (text.empty()) return {};
  if (means_off(text)) return {0};
  if (const long long period = period_in(text); period != 0) return {period};
  return {.problem = concat({variable, " is a time of 0.01 s or more, as in 30, 2.5 min or 1 h, ",
                             "or else off. \"", text, "\" is ignored"})};
}

}  // namespace papiary::detail
