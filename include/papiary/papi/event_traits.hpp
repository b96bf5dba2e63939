#pragma once

/// @file
/// What an event's values mean.

#include <string>

#include "papiary/printing.hpp"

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

namespace detail {

template <>
inline std::string text_of(const DataType& value) {
  using enum DataType;
  return name_among(value, {{signed_integer, "signed_integer"},
                            {unsigned_integer, "unsigned_integer"},
                            {floating_point, "floating_point"},
                            {unstated, "unstated"}});
}

template <>
inline std::string text_of(const EventScope& value) {
  using enum EventScope;
  return name_among(value, {{thread, "thread"}, {process, "process"}, {node, "node"}});
}

}  // namespace detail
}  // namespace papiary
