#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

/// Joins the pieces. One out-of-line call compiles far faster than a chain of `operator+`.
[[gnu::noinline]] inline std::string concat(std::initializer_list<std::string_view> pieces) {
  std::string text;
  for (const std::string_view piece : pieces) text += piece;
  return text;
}

[[gnu::noinline]] inline std::string decimal(long long number) { return std::to_string(number); }

/// An empty item adds nothing, not even a separator.
inline void add_to_list(std::string& list, std::string_view separator, std::string_view item) {
  if (!item.empty()) list += concat({list.empty() ? "" : separator, item});
}

inline std::string_view trimmed(std::string_view text) noexcept {
  constexpr std::string_view blanks = " \t\r\n\v\f";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

/// ASCII only, because `std::tolower` follows the locale.
constexpr char lower(char c) noexcept {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}

inline bool same_ignoring_case(std::string_view a, std::string_view b) noexcept {
  if (a.size() != b.size()) return false;
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (lower(a[i]) != lower(b[i])) return false;
  }
  return true;
}

}  // namespace papiary::detail
