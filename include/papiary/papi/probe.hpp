#pragma once

/// @file
/// Whether this machine can count an event.

#include <string>
#include <system_error>

#include "papiary/papi/detail/names/domains.hpp"
#include "papiary/papi/detail/sets/thread_owners.hpp"
#include "papiary/papi/name.hpp"

namespace papiary {
namespace detail {

// The message, less the name of the call that it starts with.
inline std::string_view reason_of(const PapiError& error) noexcept {
  std::string_view message = error.message();
  take_prefix(message, ": ");
  return message;
}

}  // namespace detail

/// The answer of `probe`: true if the event can be counted, or else why not.
class Availability {
 public:
  /// Available.
  Availability() = default;

  /// Whether the event can be counted.
  explicit operator bool() const noexcept { return !code_; }

  /// The cause, to compare with a `PapiErrc`.
  [[nodiscard]] std::error_code code() const noexcept { return code_; }

  /// The cause and its remedy, in words; empty if the event can be counted.
  [[nodiscard]] std::string reason() const { return reason_; }

 private:
  friend Availability probe(Name name);

  explicit Availability(const PapiError& error)
      : code_{error.code()}, reason_{detail::reason_of(error)} {}

  std::error_code code_;
  std::string reason_;
};

/// Opens the event and closes it again; PAPI's own query says yes to events that do not open.
/// It also says no to an event that could only read 0 in the default domain, such as context
/// switches. It throws no `PapiError`, and does not disturb a running set.
[[nodiscard]] inline Availability probe(Name name) {
  try {
    const detail::Call call{"probe", name.where()};
    detail::Recipe recipe{name.where()};
    detail::add_named(call, recipe, name.text());
    detail::build(call, recipe);
    if (recipe.component == detail::cpu_component) {
      detail::require_countable_domain(call, recipe.events[0].name(), recipe.domain);
    }
    return {};
  } catch (const PapiError& error) {
    return Availability{error};
  }
}

}  // namespace papiary
