#pragma once

/// @file
/// A stored report, read back. This header alone needs nlohmann-json: link `papiary::json`.

#include <iosfwd>
#include <source_location>

#include "papiary/profile/report.hpp"

namespace papiary {

/// Reads all of the stream as a report that `write_json` wrote, in this release or an earlier one.
/// Members that it does not know are ignored. Throws `Error`, which names the cause, if the stream
/// fails, if the text is no such report or of a later version, and beyond the limits that
/// docs/limits.md states. The text may have been reformatted, and may have a byte order mark or
/// CRLF line ends. A file of another tool is refused without being kept in memory, unless it comes
/// through a pipe.
[[nodiscard]] Report read_json(std::istream& stream,
                               std::source_location where = std::source_location::current());

}  // namespace papiary

#include "papiary/profile/read_json.ipp"
