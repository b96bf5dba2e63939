#pragma once

// The data of a listed type that travels beside its message: the members that `exception_members`
// names, and the code of a std::system_error.

#include <concepts>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>
#include <tuple>
#include <type_traits>

#include "papiary/mpi/detail/bytes.hpp"
#include "papiary/mpi/exception_types.hpp"

namespace papiary::detail {

template <class Exception, class Base>
concept HasOnlyDataOf = std::derived_from<Exception, Base> && sizeof(Exception) == sizeof(Base);

// Any other type keeps its message in a member of its own, so its size says nothing.
template <class Exception>
concept AddsDataToItsBase =
    (std::derived_from<Exception, std::runtime_error> ||
     std::derived_from<Exception, std::logic_error>) &&
    !(HasOnlyDataOf<Exception, std::runtime_error> || HasOnlyDataOf<Exception, std::logic_error> ||
      HasOnlyDataOf<Exception, std::system_error> || HasOnlyDataOf<Exception, Error> ||
      HasOnlyDataOf<Exception, MpiError>);

template <class Exception, class Member>
inline constexpr bool can_travel = false;

template <class Exception, class Value, class Owner>
inline constexpr bool can_travel<Exception, Value Owner::*> =
    std::derived_from<Exception, Owner> && !std::is_const_v<Value> &&
    (PlainValue<Value> || std::same_as<Value, std::string>);

template <class Exception, class Members>
inline constexpr bool all_can_travel = false;

template <class Exception, class... Members>
inline constexpr bool all_can_travel<Exception, std::tuple<Members...>> =
    (can_travel<Exception, Members> && ...);

/// A tuple of pointers to members.
template <class Exception>
constexpr auto named_members() noexcept {
  using Members = std::remove_cv_t<decltype(exception_members<Exception>)>;
  if constexpr (all_can_travel<Exception, Members>) {
    return exception_members<Exception>;
  } else {
    constexpr bool are_named = !std::same_as<Members, MembersNotNamed>;
    static_assert(are_named || !AddsDataToItsBase<Exception>,
                  "this exception type has data members, which would be lost between the ranks. "
                  "Name them: template <> inline constexpr auto papiary::exception_members<E> = "
                  "std::tuple{&E::step, &E::residual}; or give std::tuple{} if none need travel");
    static_assert(!are_named,
                  "papiary::exception_members<E> must be a std::tuple of pointers to members of E "
                  "that are numbers, enums or std::strings, and not const");
    return std::tuple{};
  }
}

// A category cannot travel, so it is found by its name among those that this rank is sure to have.
inline void take_code(std::string_view& bytes, std::system_error& error, std::error_code mpi_code) {
  const auto value = take<int>(bytes);
  const auto category = take<std::string_view>(bytes);
  for (const std::error_code code : {mpi_code,
                                     {value, error.code().category()},
                                     {value, std::generic_category()},
                                     {value, std::system_category()}}) {
    if (code.category().name() != category) continue;
    error = std::system_error{code};
    return;
  }
}

template <class Exception>
concept HasCodeOfItsOwn =
    std::derived_from<Exception, std::system_error> && !std::derived_from<Exception, MpiError>;

template <class Exception>
std::string packed_members(const Exception& exception) {
  std::string bytes;
  if constexpr (HasCodeOfItsOwn<Exception>) {
    const std::system_error& error = exception;
    put(bytes, error.code().value());
    put(bytes, error.code().category().name());
  }
  std::apply([&](auto... member) { (put(bytes, exception.*member), ...); },
             named_members<Exception>());
  return bytes;
}

/// `code` is the MPI code with which the failure has arrived.
template <class Exception>
void unpack_members(std::string_view bytes, Exception& exception, const MpiErrorCode& code) {
  if constexpr (HasCodeOfItsOwn<Exception>) take_code(bytes, exception, code);
  const auto fill = [&]<class Value>(Value& value) { value = take<Value>(bytes); };
  std::apply([&](auto... member) { (fill(exception.*member), ...); }, named_members<Exception>());
}

}  // namespace papiary::detail
