#pragma once

// Event names as text. Nothing here calls PAPI.

#include <cstddef>
#include <string>
#include <string_view>

#include "papiary/detail/text.hpp"
#include "papiary/papi/detail/runtime/site.hpp"

namespace papiary::detail {

// PAPI copies names into fixed buffers without a check.
inline constexpr std::size_t max_name_size = PAPI_HUGE_STR_LEN - 1;

// Takes the text up to the next separator off `rest`.
[[gnu::noinline]] inline std::string_view take_until(std::string_view& rest,
                                                     std::string_view separators) noexcept {
  const std::size_t end = rest.find_first_of(separators);
  const std::string_view piece{rest.data(), end == std::string_view::npos ? rest.size() : end};
  rest.remove_prefix(piece.size() == rest.size() ? piece.size() : piece.size() + 1);
  return piece;
}

// Takes the text up to `separator` off `rest`; if there is no separator, nothing.
[[gnu::noinline]] inline std::string_view take_prefix(std::string_view& rest,
                                                      std::string_view separator) noexcept {
  const std::size_t end = rest.find(separator);
  if (end == std::string_view::npos) return {};
  const std::string_view prefix{rest.data(), end};
  rest.remove_prefix(end + separator.size());
  return prefix;
}

// An error's message, less the name of the call that it starts with.
inline std::string_view reason_of(const PapiError& error) noexcept {
  std::string_view message = error.message();
  take_prefix(message, ": ");
  return message;
}

inline std::string_view without_prefixes(std::string_view name) noexcept {
  take_prefix(name, ":::");
  take_prefix(name, "::");
  return name;
}

// TASK-CLOCK and CPU-CLOCK, under any of their names.
inline bool is_kernel_clock(std::string_view name) noexcept {
  return name.starts_with("perf::") && name.find("CLOCK") != std::string_view::npos;
}

// The value of a qualifier such as ":k=" in a name that is spelt right; empty if it has none.
inline std::string_view qualifier_of(std::string_view name, std::string_view key) noexcept {
  return take_prefix(name, key).empty() ? std::string_view{} : take_until(name, ":");
}

// Whether a flag's value, such as that of ":k=", is one of libpfm4's words for yes.
inline bool is_on(std::string_view value) noexcept { return value.find_first_of("1yYtT") == 0; }

inline std::string upper_case(std::string_view text) {
  std::string result{text};
  for (char& c : result) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return result;
}

inline std::string lower_case(std::string_view text) {
  std::string result{text};
  for (char& c : result) c = lower(c);
  return result;
}

inline void require_plain_name(const Site& site, std::string_view name) {
  if (name.empty()) site.fail(PapiErrc::invalid_argument, {"the event name is empty"});
  if (name.find('\0') != std::string_view::npos) {
    site.fail(PapiErrc::invalid_argument, {"the event name holds a NUL byte"});
  }
  if (name.size() > max_name_size) {
    site.fail(PapiErrc::invalid_argument,
              {"the event name has ", name.size(), " bytes, and the limit is ", max_name_size});
  }
}

// Drops the blanks around the name and around each ':' and '='.
inline std::string tidied(std::string_view name) {
  std::string result;
  while (!name.empty()) {
    const char* const end = name.data() + name.size();
    const std::string_view piece = take_until(name, ":=");
    result += trimmed(piece);
    if (piece.data() + piece.size() != end) result += piece.data()[piece.size()];
  }
  return result;
}

// Whether the qualifier is several of perf's privilege levels in one, as the "uk" of "cycles:uk".
inline bool is_joined_levels(std::string_view qualifier) noexcept {
  return (qualifier.size() == 2 || qualifier.size() == 3) &&
         qualifier.find_first_not_of("ukhUKH") == std::string_view::npos;
}

// The form in which two names are compared: a flag that is on may be written `:k` or `:k=1`, levels
// may be joined, and libpfm4 takes a '.' for a ':'.
inline std::string comparable(std::string_view name) {
  const std::string tidy = upper_case(tidied(name));
  std::string result;
  for (std::string_view rest = tidy; !rest.empty(); result += ':') {
    std::string_view piece = take_until(rest, ":.");
    if (piece.ends_with("=1")) piece.remove_suffix(2);
    for (const bool joined = is_joined_levels(piece); joined && piece.size() > 1;) {
      result += concat({piece.substr(0, 1), ":"});
      piece.remove_prefix(1);
    }
    result += piece;
  }
  return result;
}

// Whether `typed` is a way to write the event `name`. Prefixes may be left out.
inline bool names_event(std::string_view typed, std::string_view name) {
  if (name.find(":::") == std::string_view::npos) take_prefix(typed, ":::");
  const std::string wanted = comparable(typed);
  if (wanted == comparable(name)) return true;
  take_prefix(name, ":::");
  return wanted == comparable(name) || wanted == comparable(without_prefixes(name));
}

// Levenshtein's, over the start of each name and without regard to case.
inline std::size_t edit_distance(std::string_view a, std::string_view b) noexcept {
  constexpr std::size_t longest = 127;
  const std::size_t width = b.size() < longest ? b.size() : longest;
  std::size_t row[longest + 1];
  for (std::size_t j = 0; j <= width; ++j) row[j] = j;
  for (std::size_t i = 0; i < a.size() && i < longest; ++i) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < width; ++j) {
      const std::size_t replaced = diagonal + (lower(a[i]) == lower(b[j]) ? 0 : 1);
      const std::size_t shifted = 1 + (row[j] < row[j + 1] ? row[j] : row[j + 1]);
      diagonal = row[j + 1];
      row[j + 1] = replaced < shifted ? replaced : shifted;
    }
  }
  return row[width];
}

// The line of `names` that is most like `typed`; nothing if over a third of its letters are wrong.
inline std::string_view nearest_name(std::string_view typed, std::string_view names) noexcept {
  typed = without_prefixes(typed);
  const std::string_view unqualified = typed.substr(0, typed.find(':'));
  std::string_view nearest;
  std::size_t least = std::string_view::npos;
  while (!names.empty()) {
    const std::string_view name = take_until(names, "\n");
    const std::string_view bare = without_prefixes(name);
    const std::string_view mine = bare.find(':') == std::string_view::npos ? unqualified : typed;
    const std::size_t distance = edit_distance(mine, bare);
    const std::size_t given = name.starts_with("PAPI_") ? 5 : 0;  // Every preset has these letters.
    if (distance < least && 3 * distance + given <= mine.size()) {
      least = distance;
      nearest = name;
    }
  }
  return nearest;
}

}  // namespace papiary::detail
