#pragma once

/// @file
/// A report as CSV.

#include <iosfwd>
#include <source_location>

#include "papiary/profile/report.hpp"

namespace papiary {

/// Writes a row for each region and metric, and others for the rest of the report; docs/formats.md
/// describes them. Throws `Error` if the stream fails.
void write_csv(std::ostream& stream, const Report& report,
               std::source_location where = std::source_location::current());

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/profile/csv.ipp"
#endif
