#pragma once

#include "papiary/papi/event_list.hpp"

#include <string_view>

#include "papiary/papi/detail/names/spelling.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE std::vector<std::string> parse_event_list(Name list) {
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
