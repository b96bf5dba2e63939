#pragma once

// When a run saves partial reports.

#include <charconv>
#include <string>
#include <string_view>
#include <utility>

#include "papiary/detail/switch.hpp"
#include "papiary/profile/detail/output/readable.hpp"
#include "papiary/profile/detail/running/destinations.hpp"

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

struct SaveOptions {
  bool on_sigterm = true;
  long long period = 0;  // In nanoseconds; 0 for no periodic saves.
  mode_t mode = 0666;    // That of the whole report's file.

  // Prints at once what is wrong with the variables.
  static SaveOptions from_environment(const Destinations& destinations) {
    const Switch sigterm = switch_in_environment("PAPIARY_SAVE_ON_SIGTERM", true);
    if (!sigterm.problem.empty()) tell_user({sigterm.problem});
    std::string every;
    for (const ListEntry& word : split_list(environment_value("PAPIARY_SAVE_EVERY")))
      every += concat({word.gap, word.text});
    if (every.empty() || means_off(every)) return {sigterm.on, 0, destinations.mode()};
    const long long period = period_in(every);
    if (period == 0) {
      tell_user({"PAPIARY_SAVE_EVERY is a time of 0.01 s or more, as in 30, 2.5 min or 1 h. \"",
                 printable(every), "\" is ignored"});
    } else if (destinations.stem().empty()) {
      tell_user({"PAPIARY_SAVE_EVERY is ignored, since PAPIARY_REPORT names no file"});
    }
    return {sigterm.on, period, destinations.mode()};
  }
};

}  // namespace papiary::detail
