#pragma once

/// @file
/// A report as JSON.

#include <iosfwd>
#include <source_location>

#include "papiary/profile/report.hpp"

namespace papiary {

/// Writes the whole report as one JSON object; docs/formats.md describes it. Throws `Error` if the
/// stream fails. Like all writers, it ignores the stream's locale and flags, and passes on an
/// exception that the stream itself throws.
void write_json(std::ostream& stream, const Report& report,
                std::source_location where = std::source_location::current());

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/profile/json.ipp"
#endif
