#pragma once

/// @file
/// The values of a set's events at one moment.

#include <concepts>
#include <cstddef>
#include <iosfwd>
#include <source_location>
#include <span>
#include <vector>

#include "papiary/papi/detail/sets/raw_value.hpp"
#include "papiary/papi/event.hpp"

namespace papiary {
namespace detail {

template <class T>
concept CountType = std::same_as<T, double> || (std::integral<T> && sizeof(T) == sizeof(long long));

}  // namespace detail

/// The values of a set's events, in the order in which they were added. It is a value, and stays
/// readable after the set, and PAPI, have gone.
class Counts {
  using Where = std::source_location;

 public:
  /// No events: a start for `EventSet::accumulate`.
  Counts() = default;

  /// By position. Throws `PapiError` if it is out of range, or the count is no `long long`.
  long long operator[](std::size_t position) const { return as<long long>(position); }

  /// By name, in any letter case and with or without its prefix. Throws `PapiError` if there is no
  /// such event, or the count is no `long long`.
  long long operator[](Name name) const { return as<long long>(name); }

  /// The count as a 64-bit integer, signed or not, or a `double`. Any count can be read as a
  /// `double`; an integer type that cannot hold it throws `PapiError`.
  template <detail::CountType T>
  [[nodiscard]] T as(std::size_t position, Where where = Where::current()) const {
    const detail::Site site{"Counts", where};
    if (position >= size()) {
      site.fail(PapiErrc::invalid_argument, {"there is no count ", position, " among ", size()});
    }
    const long long raw = values_[position];
    const DataType type = events_[position].data_type();
    if constexpr (std::same_as<T, double>) {
      return detail::to_double(raw, type);
    } else {
      const bool other_sign = std::is_unsigned_v<T> != (type == DataType::unsigned_integer);
      if (detail::holds_double(raw, type) || (raw < 0 && other_sign)) {
        site.fail(PapiErrc::invalid_argument,
                  {"the count of ", events_[position].name(),
                   " does not fit that integer type. Read it with as<double>"});
      }
      return static_cast<T>(raw);
    }
  }

  /// The same, by name.
  template <detail::CountType T>
  [[nodiscard]] T as(Name name) const {
    return as<T>(detail::position_of({"Counts", name.where()}, events_, name.text()), name.where());
  }

  /// How many events there are.
  [[nodiscard]] std::size_t size() const noexcept { return values_.size(); }

  /// The events.
  [[nodiscard]] std::span<const Event> events() const& noexcept { return events_; }
  /// The same from a temporary, as a copy that a range-for keeps alive.
  [[nodiscard]] std::vector<Event> events() const&& { return events_; }

  /// The 64 bits of each count, as PAPI gave them.
  [[nodiscard]] std::span<const long long> raw() const& noexcept { return values_; }
  /// The same from a temporary, as a copy that a range-for keeps alive.
  [[nodiscard]] std::vector<long long> raw() const&& { return values_; }

  /// Writes "name: value" for each event, with a line break between two.
  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                      const Counts& counts) {
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const long long raw = counts.values_[i];
      const DataType type = counts.events_[i].data_type();
      out << (i == 0 ? "" : "\n") << counts.events_[i].name().c_str() << ": ";
      if (detail::holds_double(raw, type)) {
        out << detail::to_double(raw, type);
      } else if (type == DataType::unsigned_integer) {
        out << static_cast<unsigned long long>(raw);
      } else {
        out << raw;
      }
    }
    return out;
  }

 private:
  friend class EventSet;

  // NOLINTNEXTLINE(modernize-pass-by-value): both are always copied, and this is less to compile.
  Counts(const std::vector<Event>& events, const std::vector<long long>& values)
      : events_{events}, values_{values} {}

  std::vector<Event> events_;
  std::vector<long long> values_;
};

}  // namespace papiary
