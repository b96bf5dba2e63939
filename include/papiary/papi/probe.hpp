#pragma once

/// @file
/// Whether this machine can count an event.

#include <string>
#include <system_error>

#include "papiary/papi/error.hpp"
#include "papiary/papi/name.hpp"

namespace papiary {

/// The answer of `probe`: true if the event can be counted, or else why not.
class Availability {
 public:
  /// Available.
  Availability() = default;

  /// Not available, for the error's cause.
  explicit Availability(const PapiError& error);

  /// Whether the event can be counted.
  explicit operator bool() const noexcept { return !code_; }

  /// The cause, to compare with a `PapiErrc`.
  [[nodiscard]] std::error_code code() const noexcept { return code_; }

  /// The cause and its remedy, in words; empty if the event can be counted.
  [[nodiscard]] std::string reason() const { return reason_; }

 private:
  std::error_code code_;
  std::string reason_;
};

/// An event that cannot be counted here.
struct UnavailableEvent {
  std::string name;           ///< As it was given.
  Availability availability;  ///< Why not.
};

/// Opens the event and closes it again; PAPI's own query says yes to events that do not open.
/// It also says no to an event that could only read 0 in the default domain. It throws no
/// `PapiError`, and does not disturb a running set.
[[nodiscard]] Availability probe(Name name);

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/papi/probe.ipp"
#endif
