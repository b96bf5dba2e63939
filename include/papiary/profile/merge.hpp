#pragma once

/// @file
/// One report from the stored reports of a job's ranks.

#include <concepts>
#include <initializer_list>
#include <iterator>
#include <source_location>

#include "papiary/detail/function_ref.hpp"
#include "papiary/profile/report.hpp"

namespace papiary {

namespace detail {
using TakeReport = FunctionRef<const Report&>;
Report merge_reports(FunctionRef<TakeReport> for_each_report, std::source_location where);
}  // namespace detail

/// What `reduce` gives, with no MPI. A report's rank is its fact "rank", or else its place in the
/// range. The rows come in `reduce`'s order if the reports come in the order of their ranks. The
/// range is walked once, so it may read each report from a file as it goes.
///
/// If a report is partial or a rank is missing, the result has the fact "partial". Its fact
/// "positions" then says where the ranks were. If the ranks ran different programs, the fact
/// "program" names them all.
///
/// Throws `PapiError` if there is no report, if a rank comes twice, if the reports are of different
/// runs, or if one has been reduced or derived already.
///
/// Its time is linear in the number of reports. It holds a few of them in memory, and for events of
/// the node one more for each host.
template <class Reports = std::initializer_list<Report>>
  requires requires(Reports& range) {
    { *std::ranges::begin(range) } -> std::convertible_to<const Report&>;
  }
[[nodiscard]] Report merge(Reports&& reports,
                           std::source_location where = std::source_location::current()) {
  const auto for_each_report = [&](detail::TakeReport take) {
    for (const Report& report : reports) take(report);
  };
  return detail::merge_reports(for_each_report, where);
}

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/profile/merge.ipp"
#endif
