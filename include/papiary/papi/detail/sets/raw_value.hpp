#pragma once

// Arithmetic on the 64 bits that PAPI returns, whatever type they hold.

#include <bit>
#include <cstdint>
#include <span>

#include "papiary/papi/detail/names/event_record.hpp"
#include "papiary/papi/event_traits.hpp"

namespace papiary::detail {

// Read as integers, all doubles but the denormal ones and the NaNs lie beyond 2^52, which counts
// do not reach. That is the only way to tell the two apart when the type is unstated.
constexpr bool holds_double(long long raw, DataType type) noexcept {
  constexpr long long limit = 1LL << 52;
  return type == DataType::floating_point ||
         (type == DataType::unstated && (raw >= limit || raw < -limit));
}

constexpr double to_double(long long raw, DataType type) noexcept {
  if (holds_double(raw, type)) return std::bit_cast<double>(raw);
  if (type == DataType::unsigned_integer) {
    return static_cast<double>(static_cast<unsigned long long>(raw));
  }
  return static_cast<double>(raw);
}

// a + sign * b. Integers wrap, as counters do.
constexpr long long raw_sum(long long a, int sign, long long b, DataType type) noexcept {
  if (holds_double(a, type) || holds_double(b, type)) {
    return std::bit_cast<long long>(to_double(a, type) + sign * to_double(b, type));
  }
  using Bits = unsigned long long;
  return static_cast<long long>(static_cast<Bits>(a) +
                                static_cast<Bits>(sign) * static_cast<Bits>(b));
}

// Whether two of the event's values add up to a third.
constexpr bool adds_up(Kind kind) noexcept { return kind == Kind::sum || kind == Kind::unstated; }

// A level is not added up: its total is its last reading.
inline long long accumulated(const EventRecord& event, long long total, long long next) noexcept {
  return adds_up(event.kind) ? raw_sum(total, 1, next, event.type) : next;
}

// The user's `std::int64_t`s as PAPI's `long long`s, while this object lives. They have the same
// bits, but the optimiser would take it that a store to the one cannot change the other.
struct AsRaw {
  [[gnu::always_inline]] explicit AsRaw(std::span<std::int64_t> values) noexcept
      : raw{reinterpret_cast<long long*>(values.data()), values.size()} {
    asm volatile("" : : "g"(values.data()) : "memory");
  }
  [[gnu::always_inline]] ~AsRaw() { asm volatile("" : : : "memory"); }
  AsRaw(const AsRaw&) = delete;
  AsRaw& operator=(const AsRaw&) = delete;

  std::span<long long> raw;
};

}  // namespace papiary::detail
