#pragma once

// The exception type of an error class, in a form that code without templates can keep.

#include <concepts>
#include <source_location>
#include <string_view>

#include "papiary/detail/prelude.hpp"

namespace papiary {

class MpiError;
class MpiErrorCode;

namespace detail {

/// Empty for a class that throws a plain MpiError.
struct ExceptionType {
  std::string_view id;
  void (*raise)(const MpiErrorCode&, std::string_view context, std::source_location) = nullptr;
};

template <class Exception>
ExceptionType exception_type() {
  if constexpr (std::same_as<Exception, MpiError>) {
    return {};
  } else {
    // This function's name spells the type, in every shared object and without RTTI.
    return {__PRETTY_FUNCTION__,
            [](const MpiErrorCode& code, std::string_view context, std::source_location where) {
              throw Exception(code, context, where);
            }};
  }
}

}  // namespace detail
}  // namespace papiary
