#pragma once

/// @file
/// Lists of event names, as people type them.

#include <string>
#include <vector>

#include "papiary/papi/error.hpp"
#include "papiary/papi/name.hpp"

namespace papiary {

/// Splits at commas, semicolons and line ends, trims each name and drops empty entries. A name, or
/// the whole list, may be in quotes. It looks nothing up. Throws `PapiError` for a name with a NUL
/// byte or of more than 1023 bytes.
std::vector<std::string> parse_event_list(Name list);

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/papi/event_list.ipp"
#endif
