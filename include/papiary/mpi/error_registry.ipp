#pragma once

#include "papiary/mpi/error_registry.hpp"

#include <exception>

#include "papiary/mpi/detail/exception_code.hpp"
#include "papiary/mpi/detail/last_message.hpp"
#include "papiary/mpi/detail/listed_type.hpp"
#include "papiary/mpi/detail/registration.hpp"

namespace papiary {
namespace detail {

/// The entry as a class or as a code, if the entry is of that kind and belongs to the registry.
template <class Handle>
std::optional<Handle> handle_if_in(std::string_view registry, const EntryPtr& entry) {
  constexpr bool wants_class = std::same_as<Handle, MpiErrorClass>;
  if (!entry || entry->registry != registry || entry->is_class() != wants_class)
    return std::nullopt;
  return EntryAccess::wrap<Handle>(entry);
}

template <class Handle>
std::vector<Handle> handles_in(std::string_view registry) {
  std::vector<Handle> handles;
  for (const EntryPtr& entry : error_table().entries()) {
    if (const auto handle = handle_if_in<Handle>(registry, entry)) handles.push_back(*handle);
  }
  return handles;
}

}  // namespace detail

PAPIARY_DETAIL_INLINE MpiErrorRegistry::MpiErrorRegistry(std::string_view name,
                                                         std::source_location where)
    : name_{name} {
  detail::require_valid_name("MpiErrorRegistry", name, where);
}

PAPIARY_DETAIL_INLINE MpiErrorClass MpiErrorRegistry::add_class(std::string_view class_name,
                                                                std::string_view text,
                                                                const detail::ExceptionType& type,
                                                                std::source_location where) const {
  return detail::EntryAccess::wrap<MpiErrorClass>(
      detail::register_class(name_, class_name, text, type, where));
}

PAPIARY_DETAIL_INLINE MpiErrorCode MpiErrorRegistry::add_code(const MpiErrorClass& error_class,
                                                              std::string_view code_name,
                                                              std::string_view text,
                                                              std::source_location where) const {
  return detail::EntryAccess::wrap<MpiErrorCode>(detail::register_code(
      name_, detail::EntryAccess::entry(error_class), code_name, text, where));
}

PAPIARY_DETAIL_INLINE std::optional<MpiErrorClass> MpiErrorRegistry::find_class(
    std::string_view class_name) const {
  return detail::handle_if_in<MpiErrorClass>(name_,
                                             detail::error_table().find(name_, class_name, true));
}

PAPIARY_DETAIL_INLINE std::optional<MpiErrorClass> MpiErrorRegistry::find_class(int value) const {
  return detail::handle_if_in<MpiErrorClass>(name_, detail::error_table().find(value));
}

PAPIARY_DETAIL_INLINE std::optional<MpiErrorCode> MpiErrorRegistry::find_code(
    std::string_view code_name) const {
  return detail::handle_if_in<MpiErrorCode>(name_,
                                            detail::error_table().find(name_, code_name, false));
}

PAPIARY_DETAIL_INLINE std::optional<MpiErrorCode> MpiErrorRegistry::find_code(int value) const {
  return detail::handle_if_in<MpiErrorCode>(name_, detail::error_table().find(value));
}

PAPIARY_DETAIL_INLINE std::vector<MpiErrorClass> MpiErrorRegistry::classes() const {
  return detail::handles_in<MpiErrorClass>(name_);
}

PAPIARY_DETAIL_INLINE std::vector<MpiErrorCode> MpiErrorRegistry::codes() const {
  return detail::handles_in<MpiErrorCode>(name_);
}

PAPIARY_DETAIL_INLINE void MpiErrorRegistry::remove(const MpiErrorCode& class_or_code,
                                                    std::source_location where) const {
  detail::unregister(name_, detail::EntryAccess::entry(class_or_code), where);
}

PAPIARY_DETAIL_INLINE int MpiErrorRegistry::code_of_current_exception() const noexcept {
  const std::exception_ptr thrown = detail::caught_exception();
  detail::last_message().set(thrown);
  return detail::mpi_code_of(thrown);
}

PAPIARY_DETAIL_INLINE std::string last_error_message() { return detail::last_message().get(); }

}  // namespace papiary
