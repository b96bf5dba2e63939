#pragma once

#include "papiary/papi/event_list.hpp"

#include <string_view>

#include "papiary/detail/list.hpp"
#include "papiary/papi/detail/names/spelling.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE std::vector<std::string> parse_event_list(Name list) {
  std::vector<std::string> names;
  for (const detail::ListEntry& entry : detail::split_list(list.text(), detail::joined_by_blanks)) {
    const std::string_view name = detail::trimmed(entry.text);
    detail::require_plain_name({"parse_event_list", list.where()}, name);
    names.emplace_back(name);
  }
  return names;
}

}  // namespace papiary
