#pragma once

/// @file
/// The exception that carries an MPI error code.

#include <mpi.h>

#include <memory>
#include <source_location>
#include <string_view>

#include "papiary/error.hpp"
#include "papiary/mpi/error_code.hpp"

namespace papiary {

/// An error of MPI, or an error that a library has registered with MPI. For a type to give to
/// `MpiErrorRegistry::add_class`, derive from this class with `using MpiError::MpiError;`.
class [[gnu::visibility("default")]] MpiError : public Error {
 public:
  /// The message is `context`, which says what was being done, then the code's text and names.
  [[gnu::cold]] explicit MpiError(const MpiErrorCode& error, std::string_view context = {},
                                  std::source_location where = std::source_location::current());

  /// The same for a number, such as `MPI_ERR_ARG` or the return code of a call.
  [[gnu::cold]] explicit MpiError(int error, std::string_view context = {},
                                  std::source_location where = std::source_location::current());

  /// The code's number on this rank.
  [[nodiscard]] int value() const noexcept;

  /// The code's class. Compare the class, not `value()`, with constants such as `MPI_ERR_RANK`.
  [[nodiscard]] MpiErrorClass error_class() const noexcept;

  /// The code's name, as `MpiErrorCode::name` gives it.
  [[nodiscard]] std::string_view name() const noexcept;

 protected:
  /// For a derived type that words the whole message itself.
  MpiError(std::string_view whole_message, const MpiErrorCode& error, std::source_location where);

 private:
  friend detail::EntryAccess;
  std::shared_ptr<const detail::Entry> entry_;
};

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/mpi/error.ipp"
#endif
