#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

// The length of the UTF-8 character that the text starts with, or 0 if it starts with none.
inline std::size_t character_size(std::string_view text) noexcept {
  const auto byte = [&](std::size_t i) {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0U;
  };
  const unsigned first = byte(0);
  if (first < 0x80) return 1;
  const std::size_t size = first < 0xc2   ? 0
                           : first < 0xe0 ? 2
                           : first < 0xf0 ? 3
                           : first < 0xf5 ? 4
                                          : 0;
  // These bounds exclude needlessly long forms, surrogates, and what lies beyond U+10FFFF.
  const unsigned least = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
  const unsigned most = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
  bool valid = byte(1) >= least && byte(1) <= most;
  for (std::size_t i = 2; i < size; ++i) valid = valid && (byte(i) & 0xc0U) == 0x80;
  return valid ? size : 0;
}

// Each byte that is no part of a character becomes U+FFFD. Parsers reject a file with such a byte.
inline std::string valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const std::size_t size = character_size(text);
    valid += size == 0 ? "\xef\xbf\xbd" : text.substr(0, size);
    text.remove_prefix(size == 0 ? 1 : size);
  }
  return valid;
}

}  // namespace papiary::detail
