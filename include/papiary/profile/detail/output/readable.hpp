#pragma once

// Numbers and names for people to read.

#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/profile/detail/output/output.hpp"
#include "papiary/profile/detail/output/utf8.hpp"
#include "papiary/profile/detail/output/width.hpp"

namespace papiary::detail {

// Three digits and one of `units`, each of which is 1000 times the one before.
inline std::string scaled(double value, std::initializer_list<std::string_view> units) {
  const auto* unit = units.begin();
  for (; std::abs(value) >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  const double size = std::abs(value);
  return concat({fixed(value, size < 9.995 ? 2 : size < 99.95 ? 1 : 0), *unit});
}

inline std::string readable(double value, std::string_view units) {
  if (units == "s") return readable(value * 1e9, "ns");
  if (value == 0 || !std::isfinite(value)) return exact(value);
  if (units == "ns") return scaled(value, {" ns", " us", " ms", " s"});
  const double size = std::abs(value);
  if (size < 1e5 && (value == std::trunc(value) || size >= 100)) return exact(std::round(value));
  if (size >= 0.1 && size < 1e18) return scaled(value, {"", " k", " M", " G", " T", " P"});
  char text[32];
  return {text, std::to_chars(text, std::end(text), value, std::chars_format::general, 3).ptr};
}

// Unlike a count, a ratio keeps its three digits when it is a whole number.
inline std::string readable_ratio(double value) {
  const bool is_small = std::abs(value) >= 1 && std::abs(value) < 1e5;
  return is_small ? scaled(value, {"", " k"}) : readable(value, "");
}

inline std::string percent(double share) { return fixed(100 * share, 1) + '%'; }

// For a figure whose decimals would differ between equal runs.
inline std::string whole_percent(double share) {
  return share > 0 && share < 0.005 ? "<1%" : fixed(100 * share, 0) + '%';
}

inline std::string so_many_times(double ratio) {
  return fixed(ratio, ratio < 1.95 ? 2 : ratio < 9.95 ? 1 : 0) + " times";
}

inline std::string readable_bytes(double bytes) {
  if (bytes < 999.5) return fixed(bytes, 0) + " B";
  return scaled(bytes, {" B", " kB", " MB", " GB", " TB"});
}

// As in "1 core" and "2 cores".
inline std::string so_many(long long count, std::string_view noun) {
  return concat({decimal(count), " ", noun, count == 1 ? "" : "s"});
}

// As in "a, b and c".
template <class Items>
std::string in_a_list(const Items& items, std::string_view before_last) {
  std::string text;
  for (const auto& item : items)
    add_to_list(text, &item == &items.back() ? before_last : ", ", item);
  return text;
}

inline std::string capitalised(std::string text) {
  text.replace(0, 1, upper_case(text.substr(0, 1)));
  return text;
}

// C0 and C1 controls, line separators, and the marks that change the direction of text.
inline constexpr CharacterRange control_characters[] = {
    {0, 0x1f}, {0x7f, 0x9f}, {0x61c, 0x61c}, {0x200e, 0x200f}, {0x2028, 0x202e}, {0x2066, 0x2069}};

// A name on one line, with nothing that a terminal or a browser would obey.
inline std::string printable(std::string_view name) {
  const std::string valid = valid_utf8(name);
  std::string text;
  for (std::string_view rest = valid; !rest.empty();) {
    const char* const start = rest.data();
    const char32_t character = take_character(rest);
    if (is_among(control_characters, character)) {
      text += character < 0x80 ? "\\x" : "\\u" + hex_byte(static_cast<char>(character >> 8U));
      text += hex_byte(static_cast<char>(character));
    } else {
      text.append(start, rest.data());
    }
  }
  return text.empty() ? "\"\"" : text;
}

// Lines of at most `width` characters, broken at a space where there is one.
inline std::vector<std::string_view> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string_view> lines;
  do {
    std::size_t end = 0;
    for (std::size_t taken = 0; end < text.size(); ++end) {
      if (starts_character(text[end]) && ++taken > width) break;
    }
    const std::size_t space = end < text.size() ? text.rfind(' ', end) : text.npos;
    const bool at_space = space != text.npos && space > 0;
    lines.push_back(text.substr(0, at_space ? space : end));
    text.remove_prefix(at_space ? space + 1 : end);
  } while (!text.empty());
  return lines;
}

inline std::string cut_to(std::size_t width, const std::string& text) {
  return width_of(text) <= width ? text : concat({wrapped(text, width - 3).front(), "..."});
}

}  // namespace papiary::detail
