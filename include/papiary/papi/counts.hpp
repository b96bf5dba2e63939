#pragma once

/// @file
/// The values of a set's events at one moment.

#include <concepts>
#include <cstddef>
#include <iosfwd>
#include <source_location>
#include <span>
#include <utility>
#include <vector>

#include "papiary/papi/event.hpp"

namespace papiary {

/// What a count can be read as: a 64-bit integer, signed or not, or a `double`.
template <class T>
concept CountType = std::same_as<T, double> || (std::integral<T> && sizeof(T) == sizeof(long long));

/// The values of a set's events, in the order in which they were added. It is a value, and stays
/// readable after the set, and PAPI, have gone.
class Counts {
  using Where = std::source_location;

 public:
  /// Gives each event with its count, by value.
  class Iterator {
   public:
    /// @cond
    using value_type = std::pair<Event, double>;
    using reference = value_type;
    using difference_type = std::ptrdiff_t;
    using iterator_category = std::input_iterator_tag;
    using iterator_concept = std::forward_iterator_tag;

    Iterator() = default;
    value_type operator*() const { return {counts_->events_[at_], counts_->as<double>(at_, {})}; }
    Iterator& operator++() noexcept { return *this = {counts_, at_ + 1}; }
    Iterator operator++(int) noexcept { return std::exchange(*this, {counts_, at_ + 1}); }
    bool operator==(const Iterator&) const = default;
    /// @endcond

   private:
    friend class Counts;
    Iterator(const Counts* counts, std::size_t at) noexcept : counts_{counts}, at_{at} {}

    const Counts* counts_ = nullptr;
    std::size_t at_ = 0;
  };

  /// No events: a start for `+=` and for `EventSet::accumulate`.
  Counts() = default;

  /// Counts with given values, as for a test: the inverse of `events()` and `raw()`. Throws
  /// `PapiError` unless there is one value for each event.
  Counts(std::vector<Event> events, std::vector<long long> raw, Where where = Where::current());

  /// By position. Throws `PapiError` if it is out of range, or the count is no `long long`.
  long long operator[](std::size_t position) const { return as<long long>(position, {}); }

  /// By name, in any letter case and with or without its prefix. Throws `PapiError` if there is no
  /// such event, or the count is no `long long`. A name is found quickest as it was given to the
  /// set.
  long long operator[](Name name) const { return as<long long>(name); }

  /// The count as a 64-bit integer, signed or not, or a `double`. Any count can be read as a
  /// `double`; an integer type that cannot hold it throws `PapiError`.
  template <CountType T>
  [[nodiscard]] T as(std::size_t position, Where where = Where::current()) const {
    if constexpr (std::same_as<T, double>) {
      return as_double(position, where);
    } else {
      return static_cast<T>(as_integer(position, std::is_unsigned_v<T>, where));
    }
  }

  /// The same, by name.
  template <CountType T>
  [[nodiscard]] T as(Name name) const {
    return as<T>(position_of(name), name.where());
  }

  /// Whether `name` stands for one of the events. Throws `PapiError` if it could be several.
  [[nodiscard]] bool contains(Name name) const;

  /// How many events there are.
  [[nodiscard]] std::size_t size() const noexcept { return values_.size(); }

  /// For `for (const auto& [event, value] : counts)`. The value is a `double`.
  [[nodiscard]] Iterator begin() const noexcept { return {this, 0}; }
  /// Its end.
  [[nodiscard]] Iterator end() const noexcept { return {this, size()}; }

  /// The events.
  [[nodiscard]] std::span<const Event> events() const& noexcept { return events_; }
  /// The same from a temporary, as a copy that a range-for keeps alive.
  [[nodiscard]] std::vector<Event> events() const&& { return events_; }

  /// The 64 bits of each count, as PAPI gave them.
  [[nodiscard]] std::span<const long long> raw() const& noexcept { return values_; }
  /// The same from a temporary, as a copy that a range-for keeps alive.
  [[nodiscard]] std::vector<long long> raw() const&& { return values_; }

  /// Equal when they have the same events, in the same order, with the same counts.
  bool operator==(const Counts&) const = default;

  /// Adds later counts to these. The total of an instantaneous event is its last reading. Empty
  /// counts add nothing, and empty totals take the events of the others. Otherwise it throws
  /// `PapiError` unless both have the same events in the same order.
  Counts& operator+=(const Counts& later);

  /// The same, into new counts.
  Counts operator+(const Counts& later) const;

  /// The difference for each event, which may be negative. Throws `PapiError` unless both have the
  /// same events in the same order, and if the difference of an unsigned event would be negative.
  /// It is what was counted between two readings if the event is a sum, and the set is not
  /// multiplexed and was not reset between them.
  Counts operator-(const Counts& earlier) const;

 private:
  friend class EventSet;

  [[nodiscard]] std::size_t position_of(Name name) const;
  [[nodiscard]] long long raw_at(std::size_t position, Where where) const;
  [[nodiscard]] double as_double(std::size_t position, Where where) const;
  [[nodiscard]] long long as_integer(std::size_t position, bool is_unsigned, Where where) const;

  // `joined` is what the message says of the other counts, as in "added to".
  void require_same_events(const Counts& other, const char* joined) const;

  std::vector<Event> events_;
  std::vector<long long> values_;
};

/// Writes "name: value" for each event, with a line break between two.
std::ostream& operator<<(std::ostream& out, const Counts& counts);

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/papi/counts.ipp"
#endif
