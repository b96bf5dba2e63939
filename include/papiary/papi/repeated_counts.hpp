#pragma once

/// @file
/// What `measure_repeatedly` has found.

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "papiary/detail/exact.hpp"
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

  /// The events, in the order in which they were named.
  [[nodiscard]] std::span<const Event> events() const& noexcept { return events_; }
  /// The same from a temporary, as a copy that a range-for keeps alive.
  [[nodiscard]] std::vector<Event> events() const&& { return events_; }

 private:
  friend detail::Repetition;
  template <class T>
  friend std::string detail::text_of(const T& value);

  [[nodiscard]] const detail::CallCounts& of(Name name) const {
    return counts_[detail::position_of({"RepeatedCounts", name.where()}, events_, name.text())];
  }

  std::vector<Event> events_;
  std::vector<detail::CallCounts> counts_;
};

namespace detail {

template <>
inline std::string text_of(const RepeatedCounts& value) {
  std::vector<std::array<std::string, 4>> rows{{"min", "median", "max", "overhead"}};
  for (const CallCounts& counts : value.counts_) {
    rows.push_back(
        {exact(counts.min), exact(counts.median), exact(counts.max), exact(counts.overhead)});
  }
  std::size_t width = 0;
  for (const auto& row : rows) {
    for (const std::string& cell : row) width = std::max(width, cell.size());
  }
  std::string table;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const std::string& cell : rows[i]) {
      table += concat({std::string(width - cell.size(), ' '), cell, "  "});
    }
    table += i == 0 ? "for one call, less the overhead\n" : value.events_[i - 1].name() + '\n';
  }
  return table;
}

}  // namespace detail
}  // namespace papiary
