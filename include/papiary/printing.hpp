#pragma once

/// @file
/// `<<` for papiary's values.

#include <initializer_list>
#include <iosfwd>
#include <string>
#include <utility>

#include "papiary/detail/text.hpp"

namespace papiary {
namespace detail {

// A type can be printed once its header has specialised this.
template <class T>
std::string text_of(const T& value) = delete;

template <class T>
concept HasText = requires(const T& value) { detail::text_of(value); };

// A value that is no enumerator is shown as its number.
template <class Enum>
std::string name_among(Enum value, std::initializer_list<std::pair<Enum, const char*>> names) {
  for (const auto& [enumerator, name] : names) {
    if (enumerator == value) return name;
  }
  return decimal(static_cast<int>(value));
}

}  // namespace detail

/// Prints any enum of papiary, an `Event` and a `Component` by name, a `PapiErrc` in words, the
/// value of any option in short, and `RepeatedCounts` as a table.
template <detail::HasText T>
std::ostream& operator<<(std::ostream& out, const T& value) {
  return out << detail::text_of(value);
}

}  // namespace papiary
