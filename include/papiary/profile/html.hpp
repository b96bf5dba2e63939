#pragma once

/// @file
/// A report as a web page.

#include <iosfwd>
#include <source_location>

#include "papiary/profile/report.hpp"

namespace papiary {

/// Writes one page, with no script and no other resource: the verdict, the run's facts, the
/// problems, a flame graph, the hot regions, plots over ranks and visits, and the tree. The layout
/// is for people and may change. Throws `Error` if the stream fails.
///
/// The page follows the browser's light or dark theme, and fits a window from 800 px up and a sheet
/// of A4. In a tree of over 100 regions, one starts folded if it has under 2% of the run or over
/// 100 children. The flame graph shows 40 levels, and joins siblings that have under 0.2% of the
/// run.
void write_html(std::ostream& stream, const Report& report,
                std::source_location where = std::source_location::current());

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/profile/html.ipp"
#endif
