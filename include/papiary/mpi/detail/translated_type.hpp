#pragma once

// An exception type that a registry translates, and the function that gives its code, in a form
// that code without templates can keep.

#include <concepts>
#include <exception>
#include <memory>
#include <source_location>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

#include "papiary/mpi/detail/causes.hpp"

namespace papiary {

class MpiError;
class MpiErrorCode;

namespace detail {

struct TranslatedType {
  /// Throws the type. An MpiError is made from the code and the context, any other type from the
  /// whole message.
  using Raise = void (*)(const MpiErrorCode&, std::string_view context, const std::string& message,
                         std::source_location);

  /// Whether this type is `base`, or derives from `base`. The test needs no RTTI, and works across
  /// shared libraries: a handler for a pointer to a base catches a pointer to a derived type.
  [[nodiscard]] bool is_kind_of(const TranslatedType& base) const {
    return base.catches_pointer(thrown_pointer());
  }

  [[nodiscard]] bool is_same_as(const TranslatedType& other) const {
    return is_kind_of(other) && other.is_kind_of(*this);
  }

  bool (*catches)(const std::exception_ptr&);
  bool (*catches_pointer)(const std::exception_ptr&);
  std::exception_ptr (*thrown_pointer)();
  Raise raise;  // Null for a type that cannot be made from a message.
};

template <class Exception>
constexpr TranslatedType::Raise raise_function() noexcept {
  if constexpr (std::derived_from<Exception, MpiError> &&
                std::constructible_from<Exception, const MpiErrorCode&, std::string_view,
                                        std::source_location>) {
    return [](const MpiErrorCode& code, std::string_view context, const std::string&,
              std::source_location where) { throw Exception(code, context, where); };
  } else if constexpr (std::is_class_v<Exception> &&
                       std::constructible_from<Exception, const char*>) {
    return [](const MpiErrorCode&, std::string_view, const std::string& message,
              std::source_location) {
      // NOLINTNEXTLINE(readability-redundant-string-cstr): the type may take nothing else.
      throw Exception(message.c_str());
    };
  } else {
    return nullptr;
  }
}

template <class Exception>
constexpr TranslatedType translated_type() noexcept {
  return {is_a<Exception>, is_a<const Exception*>,
          [] { return std::make_exception_ptr(static_cast<const Exception*>(nullptr)); },
          raise_function<Exception>()};
}

/// Lighter than std::function, whose header every user of a registry would have to compile.
struct CodeFunction {
  std::shared_ptr<const void> function;
  /// Gives 0, which is MPI_SUCCESS, for an exception of another type.
  int (*call)(const void* function, const std::exception_ptr&) = nullptr;
};

template <class Exception, class Function>
int call_code_function(const void* function, const std::exception_ptr& thrown) {
  const auto code_of = [&](const Exception& exception) -> int {
    const auto code = std::apply(*static_cast<const Function*>(function), std::tie(exception));
    if constexpr (std::convertible_to<decltype(code), int>) {
      return code;
    } else {
      return code.value();
    }
  };
  return read_as<Exception>(thrown, code_of).value_or(0);
}

template <class Exception, class Function>
CodeFunction code_function(Function function) {
  return {std::make_shared<const Function>(std::move(function)),
          call_code_function<Exception, Function>};
}

}  // namespace detail
}  // namespace papiary
