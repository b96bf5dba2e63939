#pragma once

/// @file
/// Metrics that are computed from others, such as IPC.

#include <functional>
#include <source_location>
#include <span>
#include <string>
#include <vector>

#include "papiary/profile/report.hpp"

namespace papiary {

/// A metric of the program's own, computed from those of a report.
struct Formula {
  std::string name{};                 ///< The new metric's.
  std::string units{};                ///< As in "B/s"; empty for a plain ratio.
  std::vector<std::string> inputs{};  ///< "calls", "time", events or metrics derived before.

  /// Gets a region's inputs, in that order: an event's sum, or its mean if it is instantaneous, and
  /// for "time" the seconds of the slowest thread or rank.
  std::function<double(std::span<const double>)> compute{};
};

/// The report with a metric more for each ratio whose events it has: "IPC", "watts" and the others
/// of docs/reading-reports.md. Each is one number for a region, its statistic's `mean()`. It is
/// missing where an input is, also for some threads or ranks only, and where the divisor is 0.
///
/// A rate divides by the time of the slowest thread or rank. Only the profiler's own thread reads
/// an event of the node or the process, so such an input counts as missing if the threads'
/// imbalance is over 1.05, unless a report over threads shows that this thread was the slowest.
[[nodiscard]] Report derive(const Report& report);

/// The same, for one formula. It is not called where an input is missing, and a result that is not
/// finite is missing too. Throws `PapiError` if it lacks a function or a name of its own.
[[nodiscard]] Report derive(const Report& report, const Formula& formula,
                            std::source_location where = std::source_location::current());

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/profile/derive.ipp"
#endif
