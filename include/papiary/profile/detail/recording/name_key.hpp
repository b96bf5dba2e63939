#pragma once

// Comparing a region's name in a few instructions.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "papiary/detail/prelude.hpp"

namespace papiary::detail {

// The two ends of a name, which for up to 16 bytes are all of it.
struct NameKey {
  std::uint64_t head = 0;
  std::uint64_t tail = 0;
  std::size_t size = 0;

  bool operator==(const NameKey&) const = default;
};

template <class Word>
std::uint64_t load_word(const char* bytes) noexcept {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

[[gnu::always_inline]] inline NameKey key_of(std::string_view name) noexcept {
  const auto ends = [&]<class Word>(Word /*width*/) {
    const char* const last = name.data() + name.size() - sizeof(Word);
    return NameKey{load_word<Word>(name.data()), load_word<Word>(last), name.size()};
  };
  if (name.size() >= 8) return ends(std::uint64_t{});
  if (name.size() >= 4) return ends(std::uint32_t{});
  if (name.size() >= 2) return ends(std::uint16_t{});
  return name.empty() ? NameKey{} : ends(std::uint8_t{});
}

// Compares what two equal keys leave out. A call to memcmp would cost short names their registers.
[[gnu::always_inline]] inline bool same_middle(std::string_view a, std::string_view b) noexcept {
  if (b.size() <= 16) [[likely]]
    return true;
  for (std::size_t at = 8; at + 8 < b.size(); at += 8) {
    if (load_word<std::uint64_t>(&a[at]) != load_word<std::uint64_t>(&b[at])) return false;
  }
  return true;
}

}  // namespace papiary::detail
