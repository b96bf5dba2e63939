#pragma once

#include "papiary/mpi/error_registry.hpp"

#include <exception>

#include "papiary/mpi/detail/exception_code.hpp"
#include "papiary/mpi/detail/last_message.hpp"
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

PAPIARY_DETAIL_INLINE MpiErrorCode MpiErrorRegistry::add_code(int error_class,
                                                              std::string_view code_name,
                                                              std::string_view text,
                                                              std::source_location where) const {
  return add_code(MpiErrorClass{error_class}, code_name, text, where);
}

PAPIARY_DETAIL_INLINE void MpiErrorRegistry::add_translation(const detail::TranslatedType& type,
                                                             const MpiErrorCode& code,
                                                             std::source_location where) const {
  detail::register_translation(name_, {type, detail::EntryAccess::entry(code)}, where);
}

PAPIARY_DETAIL_INLINE void MpiErrorRegistry::add_translation(const detail::TranslatedType& type,
                                                             const detail::CodeFunction& function,
                                                             std::source_location where) const {
  detail::register_translation(name_, {type, nullptr, function}, where);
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
  const int code = detail::return_code_of(thrown, name_);
  detail::last_message().note_failure(name_, code, thrown);
  return code;
}

PAPIARY_DETAIL_INLINE void MpiErrorRegistry::note_returned_code(int rc) const noexcept {
  detail::last_message().note_failure(name_, rc, nullptr);
}

PAPIARY_DETAIL_INLINE void MpiErrorRegistry::call_error_handler(MPI_Comm comm, int rc) noexcept {
  if (comm == MPI_COMM_NULL) comm = MPI_COMM_WORLD;
  if (detail::mpi_runs_for(comm)) MPI_Comm_call_errhandler(comm, rc);
}

PAPIARY_DETAIL_INLINE void MpiErrorRegistry::throw_code(int rc, std::string_view context,
                                                        std::source_location where) const {
  const detail::EntryPtr entry = detail::error_table().find(rc);
  if (entry && entry->registry == name_) {
    for (const detail::Translation& translation : detail::error_table().translations(name_)) {
      if (translation.entry != entry || translation.type.raise == nullptr) continue;
      translation.type.raise(detail::EntryAccess::wrap<MpiErrorCode>(entry), context,
                             detail::sentence(*entry, context), where);
    }
  }
  detail::throw_mpi_error(rc, context, where);
}

PAPIARY_DETAIL_INLINE std::string MpiErrorRegistry::last_error_message() const {
  const detail::LastFailure* const failure = detail::last_message().of_registry(name_);
  if (failure == nullptr) return {};
  if (!failure->message.empty()) return failure->message;
  // A bare code is described only now, since that may call MPI.
  detail::ErrorTable& table = detail::error_table();
  const detail::EntryPtr entry = detail::this_thread_may_call_mpi()
                                     ? table.describe(failure->code)
                                     : table.find_known(failure->code);
  return entry ? detail::sentence(*entry, {})
               : detail::concat({"MPI error [code ", detail::decimal(failure->code), "]"});
}

}  // namespace papiary
