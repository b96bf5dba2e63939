#pragma once

/// @file
/// Software-defined events: a program's own counters, readable as PAPI's are. This header needs
/// libsde, which the CMake target `papiary::sde` adds; no other header includes it.

#include <atomic>
#include <concepts>
#include <string>

#include "papiary/papi/event.hpp"

namespace papiary {

/// What else is known about a software-defined event.
struct SdeOptions {
  std::string description{};  ///< For `describe` and papi_native_avail.
  EventScope scope =
      EventScope::process;  ///< `node` if every process of a node has the same value.
};

/// What a software-defined event can hold: a signed 64-bit integer or a `double`.
template <class T>
concept SdeValue =
    std::same_as<T, double> || (std::signed_integral<T> && sizeof(T) == sizeof(long long));

namespace detail {
template <SdeValue T>
class SdeRegistration;
}

/// A running sum of `long long` or `double` that the program keeps, such as iterations. While it
/// lives it is the event "sde:::library::name". A set that is running when it ends keeps what it
/// has counted.
///
/// Any number of sets and profilers may count it, on any threads. A name cannot hold a line end or
/// any of `: = , ;`. Once the object has ended, the name can be registered again, with the same
/// type, kind and scope. conda-forge's PAPI 7.2 has no sde component, and Debian 11's PAPI 6.0 no
/// libsde.
///
/// A counter that was registered without papiary can be counted by one thread at a time, because
/// PAPI keeps one zero for it. PAPI hides its type, so papiary reads it as a `double` if its bits,
/// taken as an integer, lie beyond 2^52 in either direction.
template <SdeValue T = long long>
class SdeCounter {
 public:
  /// Registers it. Throws `PapiError` if the name is taken, or if PAPI has no sde component.
  SdeCounter(Name library, Name name, const SdeOptions& options = {})
      : registration_{"SdeCounter", library, name, false, options} {}

  /// Counts, on any thread.
  void add(T amount = 1) noexcept {
    registration_.value().fetch_add(amount, std::memory_order_relaxed);
  }

  /// A fraction would be lost: it needs an `SdeCounter<double>`.
  void add(std::floating_point auto amount)
    requires std::integral<T>
  = delete;

  /// Its event.
  [[nodiscard]] Event event() const noexcept { return registration_.event(); }

 private:
  detail::SdeRegistration<T> registration_;
};

/// A level that the program sets, such as a residual: an instantaneous event, otherwise like
/// `SdeCounter`.
template <SdeValue T = long long>
class SdeGauge {
 public:
  /// Registers it, at zero. Throws as `SdeCounter` does.
  SdeGauge(Name library, Name name, const SdeOptions& options = {})
      : registration_{"SdeGauge", library, name, true, options} {
    set(0);
  }

  /// Sets the level, on any thread.
  void set(T level) noexcept { registration_.value().store(level, std::memory_order_relaxed); }

  /// A fraction would be lost: it needs an `SdeGauge<double>`.
  void set(std::floating_point auto level)
    requires std::integral<T>
  = delete;

  /// Its event.
  [[nodiscard]] Event event() const noexcept { return registration_.event(); }

 private:
  detail::SdeRegistration<T> registration_;
};

}  // namespace papiary

#include "papiary/sde.ipp"
