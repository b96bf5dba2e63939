#pragma once

/// @file
/// Lists of event names, as people type them.

#include <string>
#include <string_view>
#include <vector>

#include "papiary/papi/detail/names/spelling.hpp"
#include "papiary/papi/name.hpp"

namespace papiary {

/// Splits at commas, semicolons and line ends, trims each name and drops empty entries. It looks
/// nothing up. Throws `PapiError` for a name with a NUL byte or of more than 1023 bytes.
inline std::vector<std::string> parse_event_list(Name list) {
  std::vector<std::string> names;
  for (std::string_view rest = list.text(); !rest.empty();) {
    const std::string_view name = detail::trimmed(detail::take_until(rest, ",;\r\n"));
    if (name.empty()) continue;
    detail::require_plain_name({"parse_event_list", list.where()}, name);
    names.emplace_back(name);
  }
  return names;
}

}  // namespace papiary
