#pragma once

/// @file
/// `std::format` for all that papiary can print, where the standard library has it. The text is
/// that of `<<`, and takes a string's fill, alignment and width.

#include <version>

#include "papiary/printing.hpp"

#ifdef __cpp_lib_format

#include <concepts>
#include <format>
#include <locale>
#include <ranges>
#include <sstream>
#include <string_view>

namespace papiary {
class Counts;
class Report;
}  // namespace papiary

/// @cond
// A vector is left to the standard library, whose formatter would clash with this one.
template <class T>
  requires(papiary::detail::HasText<T> && !std::ranges::range<T>) ||
          std::same_as<T, papiary::Counts> || std::same_as<T, papiary::Report>
struct std::formatter<T, char> : std::formatter<std::string_view, char> {
  template <class Context>
  auto format(const T& value, Context& context) const {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << value;
    return std::formatter<std::string_view, char>::format(text.view(), context);
  }
};

#ifdef __cpp_lib_format_ranges
template <>
inline constexpr std::range_format std::format_kind<papiary::Counts> = std::range_format::disabled;
#endif
/// @endcond

#endif
