#pragma once

// PAPIARY_LABELS, as job scripts have it.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/summary/values.hpp"
#include "papiary/profile/report.hpp"

namespace papiary::detail {

inline constexpr std::string_view label_separators = ",; \t\r\n";

inline bool starts_with_quote(std::string_view text) noexcept {
  return text.starts_with('"') || text.starts_with('\'');
}

// A value runs to its closing quote or else to the next `name=`, so it may be a list itself.
inline std::string_view take_label_value(std::string_view& rest) noexcept {
  rest = trimmed(rest);
  if (starts_with_quote(rest)) {
    const std::string_view quote = rest.substr(0, 1);
    rest.remove_prefix(1);
    return take_until(rest, quote);
  }
  std::size_t end = rest.npos;
  for (std::size_t sign = rest.find('='); end == rest.npos && sign != rest.npos;
       sign = rest.find('=', sign + 1)) {
    end = trimmed(rest.substr(0, sign)).find_last_of(label_separators);
  }
  const std::string_view value = rest.substr(0, end);
  rest.remove_prefix(value.size());
  return value.substr(0, value.find_last_not_of(label_separators) + 1);
}

// A slip in a label is not worth a job, so it is a problem and no error.
inline void read_labels(std::string_view list, Texts& labels, std::vector<std::string>& problems) {
  list = trimmed(list);
  if (list.size() > 1 && starts_with_quote(list) && list.back() == list.front()) {
    list = list.substr(1, list.size() - 2);
  }
  for (std::size_t start = 0; (start = list.find_first_not_of(label_separators)) != list.npos;) {
    list.remove_prefix(start);
    const std::size_t end = std::min(list.find_first_of(label_separators), list.find('='));
    const std::string_view name = list.substr(0, end);
    list = trimmed(list.substr(name.size()));
    const bool has_value = list.starts_with('=');
    list.remove_prefix(has_value ? 1 : 0);
    const std::string_view value = has_value ? take_label_value(list) : "";
    if (has_value && !name.empty()) {
      labels[std::string{name}] = value;
    } else {
      problems.push_back(concat({"PAPIARY_LABELS is a list of name=value, and \"", name,
                                 has_value ? "=" : "", value, "\" is left out"}));
    }
  }
}

}  // namespace papiary::detail
