#pragma once

/// @file
/// What papiary asks of exception types of your own.

#include <concepts>
#include <source_location>
#include <string_view>
#include <tuple>

#include "papiary/mpi/error.hpp"

namespace papiary {

namespace detail {
struct MembersNotNamed {};
}  // namespace detail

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

/// The data members of a listed type that `collectively` and `DeferredFailure::check` bring to
/// every rank: numbers, enums and `std::string`s. Specialise it beside the type:
///
///     template <>
///     inline constexpr auto papiary::exception_members<NoConvergence> =
///         std::tuple{&NoConvergence::step, &NoConvergence::residual};
///
/// A member that is not named has the value that the constructor gives it. A listed type must have
/// a specialisation if it adds data to `std::runtime_error`, `std::logic_error` or `MpiError`;
/// `std::tuple{}` says that nothing need travel. For a type that keeps its message in a member of
/// its own, the compiler cannot tell that another is missing. The `code()` of a `std::system_error`
/// travels too, if its category is the generic one, the system's, MPI's or the one that its
/// constructor gives.
template <class Exception>
inline constexpr auto exception_members = detail::MembersNotNamed{};

}  // namespace papiary
