#pragma once

/// @file
/// A report as a web page.

#include <iosfwd>
#include <source_location>

#include "papiary/profile/report.hpp"

namespace papiary {

/// Writes one page, with no script and no other resource: the run's facts, the problems, a flame
/// graph, the hot regions, plots over ranks and visits, and the tree. The layout is for people
/// and may change. Throws `Error` if the stream fails.
void write_html(std::ostream& stream, const Report& report,
                std::source_location where = std::source_location::current());

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/profile/html.ipp"
#endif
