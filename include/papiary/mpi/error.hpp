#pragma once

/// @file
/// The exception that carries an MPI error code.

#include <mpi.h>

#include <initializer_list>
#include <source_location>
#include <string_view>

#include "papiary/detail/text.hpp"
#include "papiary/error.hpp"
#include "papiary/mpi/detail/category.hpp"
#include "papiary/mpi/detail/runtime.hpp"
#include "papiary/mpi/error_code.hpp"

namespace papiary {

/// An error of MPI, or one that a library registered with it. Derive from it, with
/// `using MpiError::MpiError;`, for a type to give to `MpiErrorRegistry::add_class`.
class [[gnu::visibility("default")]] MpiError : public Error {
 public:
  /// The message is `context`, which says what was being done, then the code's text and names.
  [[gnu::cold,
    gnu::noinline]] explicit MpiError(const MpiErrorCode& error, std::string_view context = {},
                                      std::source_location where = std::source_location::current())
      : MpiError{detail::sentence(*detail::EntryAccess::entry(error), context), error, where} {}

  /// The code's number on this rank.
  [[nodiscard]] int value() const noexcept { return entry_->value; }

  /// The code's class. Compare this, not `value()`, with `MPI_ERR_RANK` and its kin.
  [[nodiscard]] MpiErrorClass error_class() const noexcept {
    return detail::EntryAccess::wrap<MpiErrorClass>(detail::class_of(entry_));
  }

  /// The code's name, as `MpiErrorCode::name` gives it.
  [[nodiscard]] std::string_view name() const noexcept { return entry_->name; }

 protected:
  /// For a derived type that words the whole message itself.
  MpiError(std::string_view whole_message, const MpiErrorCode& error, std::source_location where)
      : Error{{error.value(), detail::mpi_category()}, whole_message, where},
        entry_{detail::EntryAccess::entry(error)} {}

 private:
  friend detail::EntryAccess;
  detail::EntryPtr entry_;
};

namespace detail {

/// Reports misuse, in the predefined class that MPI would have chosen.
[[noreturn, gnu::cold, gnu::noinline]] inline void refuse(
    int error_class, std::initializer_list<std::string_view> reason, std::source_location where) {
  const EntryPtr parent = predefined_entry(error_class);
  const EntryPtr entry = make_entry(error_class, parent, {{}, parent->name, concat(reason)});
  throw MpiError{EntryAccess::wrap<MpiErrorCode>(entry), {}, where};
}

[[noreturn, gnu::cold, gnu::noinline]] inline void refuse_outside_mpi(std::string_view call,
                                                                      std::source_location where) {
  refuse(MPI_ERR_OTHER,
         {call, mpi_finalized() ? ": MPI_Finalize has been called"
                                : ": MPI_Init has not been called; an MPI session is not enough"},
         where);
}

inline void require_running(std::string_view call, std::source_location where) {
  if (!mpi_running()) refuse_outside_mpi(call, where);
}

/// A communicator that is not predefined may come from a session, and need no MPI_Init.
inline void require_usable(MPI_Comm comm, std::string_view call, std::source_location where) {
  if (mpi_finalized() || (is_predefined(comm) && !mpi_initialized())) {
    refuse_outside_mpi(call, where);
  }
  if (comm == MPI_COMM_NULL) {
    refuse(MPI_ERR_COMM, {call, ": the communicator is MPI_COMM_NULL"}, where);
  }
}

}  // namespace detail
}  // namespace papiary
