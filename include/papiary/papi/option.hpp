#pragma once

/// @file
/// The type of every option, for generic code.

#include <concepts>
#include <string>
#include <type_traits>

#include "papiary/printing.hpp"

namespace papiary {

class Component;

/// The option tags. Each is an `OptionTag`.
namespace opt {}

/// What an option belongs to, and so whose `get` and `set` take it.
enum class OptionScope {
  event_set,  ///< An `EventSet`.
  component,  ///< A `Component`.
  library,    ///< PAPI as a whole: `library::get` and `library::set`.
};

/// Whether an option can be read, written, or both.
enum class OptionAccess {
  read,        ///< It has only `get`.
  write,       ///< It has only `set`.
  read_write,  ///< It has both.
};

namespace detail {

class Site;
struct Recipe;
struct Library {};

template <OptionScope Scope>
using OptionSubject = std::conditional_t<
    Scope == OptionScope::event_set, Recipe,
    std::conditional_t<Scope == OptionScope::component, const Component, const Library>>;

}  // namespace detail

/// The type of the tags in `opt`. It carries the option's scope, value type and access, so that a
/// wrong use does not compile. Only papiary makes tags.
template <OptionScope Scope, class T, OptionAccess Access>
struct OptionTag {
  using value_type = T;                           ///< What `get` returns and `set` takes.
  static constexpr OptionScope scope = Scope;     ///< What the option belongs to.
  static constexpr OptionAccess access = Access;  ///< Whether it has `get`, `set` or both.

  /// @cond
  T (*read)(const detail::Site&, const detail::OptionSubject<Scope>&);
  void (*write)(const detail::Site&, detail::OptionSubject<Scope>&, const T&) = nullptr;
  int constant = 0;  // PAPI's, for an option that `scoped` takes.
  /// @endcond
};

/// The type of a tag that `get` takes, as in `ReadableOption<decltype(opt::domain)>`.
template <class Tag>
concept ReadableOption = std::remove_cvref_t<Tag>::access != OptionAccess::write;

/// The type of a tag that `set` takes.
template <class Tag>
concept WritableOption = std::remove_cvref_t<Tag>::access != OptionAccess::read;

/// A type that `set` takes for an option of type `T`. It converts to `T`, but not in a way that
/// would hide a mistake, such as `1` or "no" to a `bool`, or 1.5 to the number of a CPU.
template <class Given, class T>
concept ValueFor = std::convertible_to<const Given&, T> && !std::is_floating_point_v<Given> &&
                   std::is_same_v<Given, bool> == std::is_same_v<T, bool>;

namespace detail {

template <>
inline std::string text_of(const OptionScope& value) {
  using enum OptionScope;
  return name_among(value,
                    {{event_set, "event_set"}, {component, "component"}, {library, "library"}});
}

template <>
inline std::string text_of(const OptionAccess& value) {
  using enum OptionAccess;
  return name_among(value, {{read, "read"}, {write, "write"}, {read_write, "read_write"}});
}

}  // namespace detail
}  // namespace papiary
