#pragma once

#include "papiary/mpi/error_code.hpp"

#include "papiary/mpi/detail/category.hpp"
#include "papiary/mpi/detail/entry.hpp"
#include "papiary/mpi/detail/error_table.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE MpiErrorClass::MpiErrorClass(int value)
    : entry_{detail::error_table().describe(value)} {}

PAPIARY_DETAIL_INLINE int MpiErrorClass::value() const noexcept { return entry_->value; }

PAPIARY_DETAIL_INLINE std::string_view MpiErrorClass::name() const noexcept { return entry_->name; }

PAPIARY_DETAIL_INLINE std::string_view MpiErrorClass::message() const noexcept {
  return entry_->text;
}

PAPIARY_DETAIL_INLINE bool MpiErrorClass::operator==(int number) const noexcept {
  return MpiErrorCode{*this} == number;
}

PAPIARY_DETAIL_INLINE MpiErrorCode::MpiErrorCode() : MpiErrorCode{MPI_SUCCESS} {}

PAPIARY_DETAIL_INLINE MpiErrorCode::MpiErrorCode(int value)
    : entry_{detail::error_table().describe(value)} {}

PAPIARY_DETAIL_INLINE MpiErrorCode::MpiErrorCode(const MpiErrorClass& error_class) noexcept
    : entry_{detail::EntryAccess::entry(error_class)} {}

PAPIARY_DETAIL_INLINE int MpiErrorCode::value() const noexcept { return entry_->value; }

PAPIARY_DETAIL_INLINE MpiErrorClass MpiErrorCode::error_class() const noexcept {
  return detail::EntryAccess::wrap<MpiErrorClass>(detail::class_of(entry_));
}

PAPIARY_DETAIL_INLINE std::string_view MpiErrorCode::name() const noexcept { return entry_->name; }

PAPIARY_DETAIL_INLINE std::string_view MpiErrorCode::message() const noexcept {
  return entry_->text;
}

PAPIARY_DETAIL_INLINE bool MpiErrorCode::operator==(const std::error_code& code) const noexcept {
  return *this == code.value() && code.category().name() == detail::mpi_category_name;
}

PAPIARY_DETAIL_INLINE MpiErrorCode::operator std::error_code() const noexcept {
  return {value(), detail::mpi_category()};
}

PAPIARY_DETAIL_INLINE bool MpiErrorCode::operator==(int number) const noexcept {
  return number == entry_->value || number == entry_->return_code;
}

PAPIARY_DETAIL_INLINE std::string detail::description(const MpiErrorCode& code) {
  return sentence(*EntryAccess::entry(code), {});
}

}  // namespace papiary
