#pragma once

/// @file
/// Whether this machine can count an event.

#include <string>
#include <system_error>

#include "papiary/papi/detail/build.hpp"
#include "papiary/papi/name.hpp"

namespace papiary {

/// The answer of `probe`: true if the event can be counted, or else why not.
class Availability {
 public:
  /// Available.
  Availability() = default;

  /// Not available, for the reason that `error` gives.
  explicit Availability(const PapiError& error) : code_{error.code()} {
    std::string_view message = error.message();
    detail::take_prefix(message, ": ");
    reason_ = message;
  }

  /// Whether the event can be counted.
  explicit operator bool() const noexcept { return !code_; }

  /// The cause, to compare with a `PapiErrc`.
  [[nodiscard]] std::error_code code() const noexcept { return code_; }

  /// The cause and its remedy, in words; empty if the event can be counted.
  [[nodiscard]] const std::string& reason() const noexcept { return reason_; }

 private:
  std::error_code code_;
  std::string reason_;
};

/// Opens the event and closes it again; PAPI's own query says yes to events that do not open.
/// It throws no `PapiError`, and does not disturb a running set.
[[nodiscard]] inline Availability probe(Name name) {
  try {
    const detail::Call call{"probe", name.where()};
    detail::Recipe recipe{name.where()};
    detail::add_named(call, recipe, name.text());
    detail::build(call, recipe);
    return {};
  } catch (const PapiError& error) {
    return Availability{error};
  }
}

}  // namespace papiary
