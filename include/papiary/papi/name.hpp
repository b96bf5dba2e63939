#pragma once

/// @file
/// The parameter type for names.

#include <concepts>
#include <source_location>
#include <string>
#include <string_view>

#include "papiary/detail/prelude.hpp"

namespace papiary {

class Event;

/// A name as an argument: of an event, a component or a region. It refers to the caller's text and
/// records the caller's place for error messages, so pass it on and do not keep it.
class Name {
 public:
  /// From a C string. A null pointer is the empty name.
  constexpr Name(const char* text,
                 std::source_location where = std::source_location::current()) noexcept
      : text_{text != nullptr ? text : ""}, where_{where} {}

  /// From a string view.
  constexpr Name(std::string_view text,
                 std::source_location where = std::source_location::current()) noexcept
      : text_{text}, where_{where} {}

  /// From a string.
  Name(const std::string& text,
       std::source_location where = std::source_location::current()) noexcept
      : text_{text}, where_{where} {}

  /// From an `Event`.
  template <std::same_as<Event> E>
  Name(const E& event, std::source_location where = std::source_location::current()) noexcept
      : text_{event.name()}, where_{where} {}

  /// The text, as given.
  [[nodiscard]] constexpr std::string_view text() const noexcept { return text_; }

  /// Where the name was given.
  [[nodiscard]] constexpr std::source_location where() const noexcept { return where_; }

 private:
  std::string_view text_;
  std::source_location where_;
};

/// A range of what converts to a `Name`: strings, or `Event`s.
template <class Range>
concept NameRange = requires(Range& range) {
  { *std::begin(range) } -> std::convertible_to<Name>;
  std::end(range);
};

}  // namespace papiary
