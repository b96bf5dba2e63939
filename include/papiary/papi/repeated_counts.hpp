#pragma once

/// @file
/// What `measure_repeatedly` has found.

#include <span>
#include <string>
#include <vector>

#include "papiary/papi/event.hpp"
#include "papiary/printing.hpp"

namespace papiary {

namespace detail {

class Repetition;

// One event, over the calls.
struct CallCounts {
  double min = 0;
  double median = 0;
  double max = 0;
  double overhead = 0;  // Taken off the others.
};

}  // namespace detail

/// The counts of one call of some work, over many calls, less the cost of measuring. It is a value,
/// and `<<` prints it as a table.
class RepeatedCounts {
 public:
  /// No events.
  RepeatedCounts() = default;

  /// The least that a call counted. The name is taken as by `Counts`. Throws `PapiError` if there
  /// is no such event.
  [[nodiscard]] double min(Name name) const { return of(name).min; }

  /// The median over the calls. Throws as `min` does.
  [[nodiscard]] double median(Name name) const { return of(name).median; }

  /// The most that a call counted. Throws as `min` does.
  [[nodiscard]] double max(Name name) const { return of(name).max; }

  /// What measuring itself counted in a call, as the median: this has been taken off the others.
  /// Throws as `min` does.
  [[nodiscard]] double overhead(Name name) const { return of(name).overhead; }

  /// The events, in the order in which they were named.
  [[nodiscard]] std::span<const Event> events() const& noexcept { return events_; }
  /// The same from a temporary, as a copy that a range-for keeps alive.
  [[nodiscard]] std::vector<Event> events() const&& { return events_; }

 private:
  friend detail::Repetition;
  template <class T>
  friend std::string detail::text_of(const T& value);

  [[nodiscard]] const detail::CallCounts& of(Name name) const;
  [[nodiscard]] std::string table() const;

  std::vector<Event> events_;
  std::vector<detail::CallCounts> counts_;
};

namespace detail {

template <>
inline std::string text_of(const RepeatedCounts& value) {
  return value.table();
}

}  // namespace detail
}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/papi/repeated_counts.ipp"
#endif
