#pragma once

/// @file
/// A report as a table, for people.

#include <cstddef>
#include <iosfwd>
#include <source_location>

#include "papiary/profile/report.hpp"

namespace papiary {

/// What `write_table` shows of a report.
struct TableOptions {
  bool flat = false;    ///< Join the regions by name, and rank them by self time.
  std::size_t top = 0;  ///< Show only so many regions, those with the largest shares; 0 for all.
  /// In place of the regions, list all that `papiary run` has sampled: functions, libraries and the
  /// callers of MPI's calls. `top` limits the functions too.
  bool functions = false;
  /// Show every row and column, and all notes. The table may then be wider than 100 columns.
  bool details = false;
};

namespace detail {
void write_report_table(std::ostream&, const Report&, const TableOptions&, std::source_location);
}

/// Writes the verdict, a line for each region, MPI's calls and every problem. The layout is for
/// people and may change. Throws `Error` if the stream fails.
///
/// A region's name is never cut, and its control characters are escaped. With the default events
/// the table fits 100 columns: beside long names, "in MPI", "self" and "calls" give way. An event
/// of the node shows its sum over nodes, and an instantaneous one its mean.
///
/// If regions ran side by side on different threads, their times are added for their parent's
/// share. Shares are of the sum over the top rows if that exceeds the run's time, if the report has
/// no run time, or if it has a row of the kind `root`.
template <class = void>  // So that `{}` is not ambiguous.
void write_table(std::ostream& stream, const Report& report, const TableOptions& options,
                 std::source_location where = std::source_location::current()) {
  detail::write_report_table(stream, report, options, where);
}

/// The same, as a tree of all regions.
void write_table(std::ostream& stream, const Report& report,
                 std::source_location where = std::source_location::current());

/// Prints a `Report` as `write_table` does. A failure shows in the stream's state.
std::ostream& operator<<(std::ostream& out, const Report& report);

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/profile/table.ipp"
#endif
