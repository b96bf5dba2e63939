#pragma once

// How many columns of a terminal UTF-8 text takes. `wcwidth` would follow the program's locale.

#include <cstddef>
#include <span>
#include <string_view>

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

struct CharacterRange {
  char32_t first;
  char32_t last;
};

// Accents that follow their letter, joiners and variation selectors.
inline constexpr CharacterRange zero_width_characters[] = {
    {0x300, 0x36f},   {0x1160, 0x11ff}, {0x1ab0, 0x1aff}, {0x1dc0, 0x1dff}, {0x200b, 0x200f},
    {0x20d0, 0x20ff}, {0x3099, 0x309a}, {0xfe00, 0xfe0f}, {0xfe20, 0xfe2f}, {0xfeff, 0xfeff}};

// The scripts of East Asia, and emoji.
inline constexpr CharacterRange wide_characters[] = {
    {0x1100, 0x115f},   {0x231a, 0x231b},   {0x23e9, 0x23ec},   {0x23f0, 0x23f0},
    {0x23f3, 0x23f3},   {0x2614, 0x2615},   {0x26a1, 0x26a1},   {0x26aa, 0x26ab},
    {0x26d4, 0x26d4},   {0x2705, 0x2705},   {0x2728, 0x2728},   {0x274c, 0x274c},
    {0x2753, 0x2755},   {0x2757, 0x2757},   {0x2795, 0x2797},   {0x2b50, 0x2b50},
    {0x2e80, 0x303e},   {0x3041, 0x4dbf},   {0x4e00, 0xa4cf},   {0xac00, 0xd7a3},
    {0xf900, 0xfaff},   {0xfe30, 0xfe6f},   {0xff01, 0xff60},   {0xffe0, 0xffe6},
    {0x1f300, 0x1f64f}, {0x1f680, 0x1f6ff}, {0x1f7e0, 0x1f7f0}, {0x1f90c, 0x1f9ff},
    {0x1fa70, 0x1faff}, {0x20000, 0x3fffd}};

inline bool starts_character(char byte) noexcept {
  return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80;
}

inline bool is_among(std::span<const CharacterRange> ranges, char32_t character) noexcept {
  for (const CharacterRange& range : ranges) {
    if (character <= range.last) return character >= range.first;
  }
  return false;
}

// Takes the first character off valid UTF-8 text.
inline char32_t take_character(std::string_view& text) noexcept {
  const auto first = static_cast<unsigned char>(text.front());
  char32_t character = first & (first < 0x80   ? 0x7fU
                                : first < 0xe0 ? 0x1fU
                                : first < 0xf0 ? 0x0fU
                                               : 0x07U);
  for (text.remove_prefix(1); !text.empty() && !starts_character(text.front());
       text.remove_prefix(1)) {
    character = character << 6U | (static_cast<unsigned char>(text.front()) & 0x3fU);
  }
  return character;
}

inline std::size_t width_of(std::string_view text) noexcept {
  std::size_t width = 0;
  while (!text.empty()) {
    const char32_t character = take_character(text);
    if (!is_among(zero_width_characters, character))
      width += is_among(wide_characters, character) ? 2U : 1U;
  }
  return width;
}

}  // namespace papiary::detail
