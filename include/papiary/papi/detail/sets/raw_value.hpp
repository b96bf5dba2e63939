#pragma once

// Arithmetic on the 64 bits that PAPI returns, whatever type they hold.

#include <bit>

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

}  // namespace papiary::detail
