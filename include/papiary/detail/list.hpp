#pragma once

// Splits the lists that people type: of events, of destinations and of labels.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/detail/text.hpp"

namespace papiary::detail {

inline constexpr std::string_view list_blanks = " \t\v\f";
inline constexpr std::string_view list_gaps = ",;\r\n \t\v\f";

struct ListEntry {
  std::string text;      // Without its quotes.
  std::string_view gap;  // The separators and blanks before it.
  bool quoted = false;

  [[nodiscard]] bool follows_blanks_only() const noexcept {
    return gap.find_first_not_of(list_blanks) == gap.npos;
  }
};

inline bool starts_with_quote(std::string_view text) noexcept {
  return text.starts_with('"') || text.starts_with('\'');
}

// The position of the quote that closes the one at the start. A closing quote ends a word.
inline std::size_t closing_quote(std::string_view text) noexcept {
  std::size_t at = 0;
  do {
    at = text.find(text.front(), at + 1);
  } while (at != text.npos && at + 1 < text.size() && list_gaps.find(text[at + 1]) == text.npos);
  return at;
}

// Takes one word off `rest`. Blanks beside a '=' do not end a word. A quote opens only at the start
// of a word or after its first '=', so the apostrophe of "bob's" is a letter.
inline void take_word(std::string_view& rest, ListEntry& word) {
  for (; !rest.empty(); rest.remove_prefix(1)) {
    const std::string_view so_far = trimmed(word.text);
    if (starts_with_quote(rest) && (so_far.empty() || so_far.find('=') == so_far.size() - 1)) {
      const std::size_t end = closing_quote(rest);
      if (end == rest.npos) continue;  // A launcher may have cut the closing quote off.
      word.text = concat({so_far, rest.substr(1, end - 1)});
      word.quoted = true;
      return rest.remove_prefix(end + 1);
    }
    if (list_gaps.find(rest.front()) != rest.npos) {
      const std::size_t next = rest.find_first_not_of(list_blanks);
      if (next == 0 || next == rest.npos || (!so_far.ends_with('=') && rest[next] != '=')) return;
    }
    word.text += rest.front();
  }
}

// Splits at commas, semicolons, line ends and blanks, except inside quotes. A list that is quoted
// as a whole still splits. `continues(entry, word)` joins a word to the entry before it, gap
// included.
inline std::vector<ListEntry> split_list(std::string_view list,
                                         bool (*continues)(const ListEntry&,
                                                           const ListEntry&) = nullptr) {
  list = trimmed(list);
  if (starts_with_quote(list) && closing_quote(list) == list.size() - 1) {
    list = list.substr(1, list.size() - 2);
  }
  std::vector<ListEntry> entries;
  while (!list.empty()) {
    ListEntry word{"", list.substr(0, list.find_first_not_of(list_gaps))};
    list.remove_prefix(word.gap.size());
    take_word(list, word);
    if (trimmed(word.text).empty()) continue;
    const bool may_join =
        continues != nullptr && !entries.empty() && !entries.back().quoted && !word.quoted;
    if (may_join && continues(entries.back(), word)) {
      entries.back().text += concat({word.gap, word.text});
    } else {
      entries.push_back(word);
    }
  }
  return entries;
}

// For `split_list`: blanks are part of an entry.
inline bool joined_by_blanks(const ListEntry& /*entry*/, const ListEntry& word) noexcept {
  return word.follows_blanks_only();
}

}  // namespace papiary::detail
