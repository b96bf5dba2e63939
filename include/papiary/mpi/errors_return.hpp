#pragma once

/// @file
/// Making MPI return its errors, for a scope.

#include <mpi.h>

#include <memory>
#include <source_location>
#include <utility>

#include "papiary/mpi/check.hpp"
#include "papiary/mpi/error.hpp"

namespace papiary {

namespace detail {
class HandlerLoan;
struct HandlerOwner;
}  // namespace detail

/// While a guard lives, failing calls on its handle return their error rather than end the job.
/// When the guard ends, the handle gets its earlier handler back.
///
/// Guards may overlap, on several threads too, and may end in any order, after the handle is freed
/// and after `MPI_Finalize`. A guard never communicates. Making a guard throws `MpiError` for a
/// null handle and when MPI is not running.
///
/// An error handler belongs to the handle, so a guard holds for every thread. Do not free a handle
/// on one thread while a guard on it starts or ends on another.
///
/// For calls with no handle, MPICH 5 raises errors on `MPI_COMM_WORLD`, but only until the handler
/// of `MPI_COMM_SELF` is first set. A guard on `MPI_COMM_SELF`, the guard without a handle and
/// `MpiErrorRegistry::remove` set that handler; registering does not. So set your own handler on
/// both communicators, as MPI 4 asks.
class [[nodiscard]] MpiErrorsReturn {
 public:
  /// Guards `MPI_COMM_WORLD` and `MPI_COMM_SELF`. These two get the errors of calls that have no
  /// handle and, in MPICH, the errors of `MPI_Wait` and `MPI_Test` on any communicator.
  [[nodiscard]] explicit MpiErrorsReturn(
      std::source_location where = std::source_location::current());

  /// Guards a communicator. A communicator that is made from `comm` meanwhile keeps
  /// `MPI_ERRORS_RETURN`.
  [[nodiscard]] explicit MpiErrorsReturn(
      MPI_Comm comm, std::source_location where = std::source_location::current());

  /// Guards a window.
  static MpiErrorsReturn window(MPI_Win win,
                                std::source_location where = std::source_location::current());

  /// Guards a file. As in MPI, `MPI_FILE_NULL` stands for `MPI_File_open`, `MPI_File_delete` and
  /// the files that are opened meanwhile. The guard restores nothing if the program has replaced
  /// the handler meanwhile. On Open MPI it installs a handler of papiary's that returns, and not
  /// `MPI_ERRORS_RETURN`.
  static MpiErrorsReturn file(MPI_File handle,
                              std::source_location where = std::source_location::current());

 private:
  // The deleter lets this header do without the definition of a loan.
  struct EndLoan {
    void operator()(detail::HandlerLoan* loan) const noexcept;
  };
  using Loan = std::unique_ptr<detail::HandlerLoan, EndLoan>;

  explicit MpiErrorsReturn(Loan loan) noexcept : first_{std::move(loan)} {}

  static Loan lend(const detail::HandlerOwner& owner, std::source_location where);

  Loan first_;
  Loan second_;
};

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/mpi/errors_return.ipp"
#endif
