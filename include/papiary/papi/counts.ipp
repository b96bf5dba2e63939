#pragma once

#include "papiary/papi/counts.hpp"

#include <ostream>

#include "papiary/papi/detail/names/position.hpp"
#include "papiary/papi/detail/sets/raw_value.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE Counts::Counts(std::vector<Event> events, std::vector<long long> raw,
                                     Where where)
    : events_{std::move(events)}, values_{std::move(raw)} {
  if (events_.size() == values_.size()) return;
  detail::Site{"Counts", where}.fail(PapiErrc::invalid_argument,
                                     {values_.size(), " values for ", events_.size(), " events"});
}

PAPIARY_DETAIL_INLINE bool Counts::contains(Name name) const {
  return detail::find_position({"Counts", name.where()}, events_, name.text()) < size();
}

PAPIARY_DETAIL_INLINE void Counts::require_same_events(const Counts& other,
                                                       const char* joined) const {
  if (events_ == other.events_) return;
  detail::Site{"Counts", {}}.fail(
      PapiErrc::invalid_argument,
      {"counts of ", detail::listed(other.events_), " cannot be ", joined, " counts of ",
       detail::listed(events_), ". Both need the same events, in order"});
}

PAPIARY_DETAIL_INLINE Counts& Counts::operator+=(const Counts& later) {
  if (later.size() == 0) return *this;
  if (size() == 0) return *this = Counts{later};
  require_same_events(later, "added to");
  for (std::size_t i = 0; i < size(); ++i) {
    values_[i] = detail::accumulated(detail::record_of(events_[i]), values_[i], later.values_[i]);
  }
  return *this;
}

PAPIARY_DETAIL_INLINE Counts Counts::operator+(const Counts& later) const {
  Counts totals = *this;
  totals += later;
  return totals;
}

PAPIARY_DETAIL_INLINE Counts Counts::operator-(const Counts& earlier) const {
  require_same_events(earlier, "subtracted from");
  const detail::Site site{"Counts", {}};
  Counts spent = *this;
  for (std::size_t i = 0; i < size(); ++i) {
    const DataType type = events_[i].data_type();
    if (type == DataType::unsigned_integer &&
        as<unsigned long long>(i) < earlier.as<unsigned long long>(i)) {
      site.fail(PapiErrc::invalid_argument,
                {events_[i].name(), " is unsigned and has fallen. Subtract it as<double>"});
    }
    spent.values_[i] = detail::raw_sum(values_[i], -1, earlier.values_[i], type);
  }
  return spent;
}

PAPIARY_DETAIL_INLINE std::size_t Counts::position_of(Name name) const {
  return detail::position_of({"Counts", name.where()}, events_, name.text());
}

PAPIARY_DETAIL_INLINE long long Counts::raw_at(std::size_t position, Where where) const {
  if (position < size()) return values_[position];
  const detail::Site site{"Counts", where};
  // A code has one of the two highest bits of an int, or both, above a small number.
  const auto bits = static_cast<unsigned>(position);
  if (bits >> 30 != 0 && (bits << 2) >> 24 == 0) {
    site.fail(PapiErrc::invalid_argument,
              {static_cast<int>(bits),
               " is PAPI's code for an event, and no position. Look a count up by its ",
               "event or its name: counts[event], or counts[papiary::Event{code}]"});
  }
  site.fail(PapiErrc::invalid_argument, {"there is no count ", position, " among ", size()});
}

PAPIARY_DETAIL_INLINE double Counts::as_double(std::size_t position, Where where) const {
  const long long raw = raw_at(position, where);
  return detail::to_double(raw, events_[position].data_type());
}

PAPIARY_DETAIL_INLINE long long Counts::as_integer(std::size_t position, bool is_unsigned,
                                                   Where where) const {
  const long long raw = raw_at(position, where);
  const DataType type = events_[position].data_type();
  const bool other_sign = is_unsigned != (type == DataType::unsigned_integer);
  if (!detail::holds_double(raw, type) && (raw >= 0 || !other_sign)) return raw;
  detail::Site{"Counts", where}.fail(PapiErrc::invalid_argument,
                                     {"the count of ", events_[position].name(),
                                      " does not fit that integer type. Read it with as<double>"});
}

PAPIARY_DETAIL_INLINE std::ostream& operator<<(std::ostream& out, const Counts& counts) {
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const long long raw = counts.raw()[i];
    const DataType type = counts.events()[i].data_type();
    out << (i == 0 ? "" : "\n") << counts.events()[i].name() << ": ";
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

}  // namespace papiary
