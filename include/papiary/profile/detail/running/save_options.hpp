#pragma once

// When a run saves partial reports.

#include "papiary/detail/period.hpp"
#include "papiary/detail/switch.hpp"
#include "papiary/profile/detail/output/readable.hpp"
#include "papiary/profile/detail/running/destinations.hpp"

namespace papiary::detail {

struct SaveOptions {
  bool on_sigterm = true;
  long long period = 0;  // In nanoseconds; 0 for no periodic saves.
  mode_t mode = 0666;    // That of the whole report's file.

  // Prints at once what is wrong with the variables.
  static SaveOptions from_environment(const Destinations& destinations) {
    const Switch sigterm = switch_in_environment("PAPIARY_SAVE_ON_SIGTERM", true);
    if (!sigterm.problem.empty()) tell_user({sigterm.problem});
    const Period every = period_in_environment("PAPIARY_SAVE_EVERY");
    if (!every.problem.empty()) tell_user({printable(every.problem)});
    const long long period = every.nanoseconds.value_or(0);
    if (period != 0 && destinations.stem().empty())
      tell_user({"PAPIARY_SAVE_EVERY is ignored, since PAPIARY_REPORT names no file"});
    return {sigterm.on, period, destinations.mode()};
  }
};

}  // namespace papiary::detail
