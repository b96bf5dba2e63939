#pragma once

#include "papiary/mpi/error.hpp"

#include "papiary/mpi/detail/entry.hpp"

namespace papiary {

[[gnu::noinline]] PAPIARY_DETAIL_INLINE MpiError::MpiError(const MpiErrorCode& error,
                                                           std::string_view context,
                                                           std::source_location where)
    : MpiError{detail::sentence(*detail::EntryAccess::entry(error), context), error, where} {}

PAPIARY_DETAIL_INLINE MpiError::MpiError(int error, std::string_view context,
                                         std::source_location where)
    : MpiError{MpiErrorCode{error}, context, where} {}

PAPIARY_DETAIL_INLINE MpiError::MpiError(std::string_view whole_message, const MpiErrorCode& error,
                                         std::source_location where)
    : Error{error, whole_message, where}, entry_{detail::EntryAccess::entry(error)} {}

PAPIARY_DETAIL_INLINE int MpiError::value() const noexcept { return entry_->value; }

PAPIARY_DETAIL_INLINE MpiErrorClass MpiError::error_class() const noexcept {
  return detail::EntryAccess::wrap<MpiErrorClass>(detail::class_of(entry_));
}

PAPIARY_DETAIL_INLINE std::string_view MpiError::name() const noexcept { return entry_->name; }

}  // namespace papiary
