#pragma once

#include "papiary/mpi/errors_return.hpp"

#include "papiary/mpi/detail/handler_loan.hpp"
#include "papiary/mpi/detail/refuse.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE MpiErrorsReturn::MpiErrorsReturn(std::source_location where)
    : MpiErrorsReturn{MPI_COMM_WORLD, where} {
  second_ = lend(detail::comm_owner(MPI_COMM_SELF), where);
}

PAPIARY_DETAIL_INLINE MpiErrorsReturn::MpiErrorsReturn(MPI_Comm comm, std::source_location where) {
  detail::require_usable(comm, "MpiErrorsReturn", where);
  first_ = lend(detail::comm_owner(comm), where);
}

PAPIARY_DETAIL_INLINE MpiErrorsReturn MpiErrorsReturn::window(MPI_Win win,
                                                              std::source_location where) {
  if (detail::mpi_finalized()) detail::refuse_outside_mpi("MpiErrorsReturn::window", where);
  if (win == MPI_WIN_NULL) {
    detail::refuse(MPI_ERR_WIN, {"MpiErrorsReturn::window: the window is MPI_WIN_NULL"}, where);
  }
  return MpiErrorsReturn{lend({.kind = detail::HandlerOwner::Kind::window, .window = win}, where)};
}

PAPIARY_DETAIL_INLINE MpiErrorsReturn MpiErrorsReturn::file(MPI_File handle,
                                                            std::source_location where) {
  if (handle == MPI_FILE_NULL || detail::mpi_finalized()) {
    detail::require_running("MpiErrorsReturn::file", where);
  }
  return MpiErrorsReturn{lend({.kind = detail::HandlerOwner::Kind::file, .file = handle}, where)};
}

PAPIARY_DETAIL_INLINE MpiErrorsReturn::Loan MpiErrorsReturn::lend(const detail::HandlerOwner& owner,
                                                                  std::source_location where) {
  Loan loan{new detail::HandlerLoan{owner}};
  check_mpi(loan->status(), "MpiErrorsReturn", where);
  return loan;
}

PAPIARY_DETAIL_INLINE void MpiErrorsReturn::EndLoan::operator()(
    detail::HandlerLoan* loan) const noexcept {
  delete loan;
}

}  // namespace papiary
