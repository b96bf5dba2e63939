#pragma once

/// @file
/// A report as folded stacks, the input of flame graph tools.

#include <iosfwd>
#include <source_location>

#include "papiary/profile/report.hpp"

namespace papiary {

namespace detail {
void write_folded_stacks(std::ostream& stream, const Samples& samples,
                         std::source_location where = std::source_location::current());
}

/// Writes "outer;inner value" for each region that has a value of its own, as `Report::self`
/// defines it; time is in nanoseconds. Throws `PapiError` if the report has no such metric or the
/// metric is instantaneous, and `Error` if the stream fails.
///
/// A derived metric is refused too. A region that lacks the metric has no line, and its part stays
/// in its parent's. Where a self time is missing, the line has what the regions inside leave, so
/// that widths show wall time, summed over ranks.
void write_folded(std::ostream& stream, const Report& report, Name metric = "time",
                  std::source_location where = std::source_location::current());

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/profile/folded.ipp"
#endif
