#pragma once

// The exception type of an error class, in a form that code without templates can keep.

#include <concepts>
#include <cstddef>
#include <source_location>
#include <string_view>

#include "papiary/detail/prelude.hpp"

namespace papiary {

class MpiError;
class MpiErrorCode;

namespace detail {

/// Empty for a class that throws a plain MpiError.
struct ExceptionType {
  std::string_view name;
  void (*raise)(const MpiErrorCode&, std::string_view context, std::source_location) = nullptr;
};

template <class Exception>
ExceptionType exception_type() {
  if constexpr (std::same_as<Exception, MpiError>) {
    return {};
  } else {
    // This function's name ends in "Exception = T]", in every shared object and without RTTI.
    const std::string_view function = __PRETTY_FUNCTION__;
    const std::size_t start = function.find("= ") + 2;
    return {function.substr(start, function.size() - 1 - start),
            [](const MpiErrorCode& code, std::string_view context, std::source_location where) {
              throw Exception(code, context, where);
            }};
  }
}

}  // namespace detail
}  // namespace papiary
