#pragma once

/// @file
/// The mechanism behind every option.

#include <concepts>
#include <type_traits>

#include "papiary/detail/prelude.hpp"

namespace papiary {

/// The option tags. A tag carries its value's type, its scope and its direction, so that the wrong
/// one does not compile.
namespace opt {}

namespace detail {

class Site;

enum class Access { read, write, read_write };

// `Subject` is what the option belongs to, and so its scope.
template <class Subject, class T, Access Direction>
struct Option {
  T (*read)(const Site&, const Subject&);
  void (*write)(const Site&, Subject&, const T&) = nullptr;
};

template <Access Direction>
concept Readable = Direction != Access::write;

template <Access Direction>
concept Writable = Direction != Access::read;

// Convertible, less the conversions that would hide a mistake: `1` or "no" to a bool, 1.5 to a CPU.
template <class Given, class T>
concept ValueFor = std::convertible_to<const Given&, T> && !std::is_floating_point_v<Given> &&
                   std::is_same_v<Given, bool> == std::is_same_v<T, bool>;

}  // namespace detail
}  // namespace papiary
