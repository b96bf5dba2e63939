#pragma once

/// @file
/// Making MPI return its errors, for a scope.

#include <mpi.h>

#include <memory>
#include <source_location>

#include "papiary/mpi/check.hpp"
#include "papiary/mpi/detail/handler_loan.hpp"
#include "papiary/mpi/error.hpp"

namespace papiary {

/// While it lives, failing calls on a handle return their error rather than end the job. Then the
/// handler that was there is restored.
///
/// Guards may overlap, on several threads too, and end in any order, after the handle is freed and
/// after `MPI_Finalize`. None of this communicates. Making one throws `MpiError` for a null handle
/// and when MPI is not running.
class [[nodiscard]] MpiErrorsReturn {
 public:
  /// Guards `MPI_COMM_WORLD` and `MPI_COMM_SELF`. They get the errors of calls that have no handle
  /// and, in MPICH, those of `MPI_Wait` and `MPI_Test` on any communicator.
  [[nodiscard]] explicit MpiErrorsReturn(
      std::source_location where = std::source_location::current())
      : MpiErrorsReturn{MPI_COMM_WORLD, where} {
    second_ = lend(detail::comm_owner(MPI_COMM_SELF), where);
  }

  /// Guards a communicator. One that is made from it meanwhile keeps `MPI_ERRORS_RETURN`.
  [[nodiscard]] explicit MpiErrorsReturn(
      MPI_Comm comm, std::source_location where = std::source_location::current()) {
    detail::require_usable(comm, "MpiErrorsReturn", where);
    first_ = lend(detail::comm_owner(comm), where);
  }

  /// Guards a window.
  static MpiErrorsReturn window(MPI_Win win,
                                std::source_location where = std::source_location::current()) {
    if (detail::mpi_finalized()) detail::refuse_outside_mpi("MpiErrorsReturn::window", where);
    if (win == MPI_WIN_NULL) {
      detail::refuse(MPI_ERR_WIN, {"MpiErrorsReturn::window: the window is MPI_WIN_NULL"}, where);
    }
    return MpiErrorsReturn{lend({.kind = Kind::window, .window = win}, where)};
  }

  /// Guards a file. As in MPI, `MPI_FILE_NULL` stands for `MPI_File_open`, `MPI_File_delete` and
  /// the files that are opened meanwhile.
  static MpiErrorsReturn file(MPI_File handle,
                              std::source_location where = std::source_location::current()) {
    if (handle == MPI_FILE_NULL || detail::mpi_finalized()) {
      detail::require_running("MpiErrorsReturn::file", where);
    }
    return MpiErrorsReturn{lend({.kind = Kind::file, .file = handle}, where)};
  }

 private:
  using Kind = detail::HandlerOwner::Kind;
  using Loan = std::unique_ptr<detail::HandlerLoan>;

  explicit MpiErrorsReturn(Loan loan) noexcept : first_{std::move(loan)} {}

  static Loan lend(const detail::HandlerOwner& owner, std::source_location where) {
    auto loan = std::make_unique<detail::HandlerLoan>(owner);
    check_mpi(loan->status(), "MpiErrorsReturn", where);
    return loan;
  }

  Loan first_;
  Loan second_;
};

}  // namespace papiary
