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

// Reaching `<<` through a conversion lets any `<<` that a program has for the type win.
struct Printed {
  template <HasText T>
  Printed(const T& value) : text{detail::text_of(value)} {}

  std::string text;
};

}  // namespace detail

/// Prints any enum of papiary, an `Event` and a `Component` by name, a `PapiErrc` in words, the
/// value of any option in short, and `RepeatedCounts` as a table.
template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const detail::Printed& value) {
  return out << value.text.c_str();
}

}  // namespace papiary
