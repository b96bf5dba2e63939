#pragma once

/// @file
/// What an event's values mean.

#include "papiary/detail/prelude.hpp"

namespace papiary {

/// How the 64 bits of a count are to be read.
enum class DataType {
  signed_integer,    ///< A `long long`, as nearly all events are.
  unsigned_integer,  ///< An `unsigned long long`, or a set of bits.
  floating_point,    ///< A `double`.
  unstated,          ///< A software-defined event made without papiary: PAPI hides its type.
};

/// Whom an event's value belongs to.
enum class EventScope {
  thread,   ///< The thread that counts it.
  process,  ///< The whole process: every thread would read the same value.
  node,     ///< The whole machine: every process would read the same value.
};

}  // namespace papiary
