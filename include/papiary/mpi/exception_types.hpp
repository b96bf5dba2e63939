#pragma once

/// @file
/// What papiary asks of exception types of your own.

#include <concepts>
#include <source_location>
#include <string_view>

#include "papiary/mpi/error.hpp"

namespace papiary {

/// A type that an error class can throw: it derives from `MpiError` and inherits its constructors.
template <class Exception>
concept MpiErrorType =
    std::derived_from<Exception, MpiError> &&
    std::constructible_from<Exception, MpiErrorCode, std::string_view, std::source_location>;

/// A type that `collectively` can throw again on every rank: an `MpiErrorType`, or one that is made
/// from a message and has `what()`.
template <class Exception>
concept ListableException =
    MpiErrorType<Exception> ||
    (std::constructible_from<Exception, const char*> && requires(const Exception& exception) {
      { exception.what() } -> std::convertible_to<std::string_view>;
    });

}  // namespace papiary
