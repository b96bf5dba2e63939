#pragma once

#include "papiary/mpi/deferred_failure.hpp"

#include "papiary/mpi/detail/agreement.hpp"
#include "papiary/mpi/detail/hang_watch.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE void DeferredFailure::agree(MPI_Comm comm,
                                                  std::span<const detail::ListedType> listed,
                                                  std::source_location where) {
  detail::require_intracommunicator(comm, "DeferredFailure::check", where);
  const detail::Agreement agreement{detail::deferred_check_row, comm, listed, where};
  const Kept kept = take();
  if (kept.exception) agreement.fail(kept.exception);
  agreement.succeed();
}

PAPIARY_DETAIL_INLINE void DeferredFailure::keep_current_exception() noexcept {
  const std::exception_ptr exception = detail::caught_exception();
  const std::lock_guard lock{mutex_};
  if (!kept_.exception) kept_ = {exception, detail::watch_for_hang(exception)};
}

PAPIARY_DETAIL_INLINE DeferredFailure::Kept DeferredFailure::take() noexcept {
  const std::lock_guard lock{mutex_};
  return std::exchange(kept_, {});
}

}  // namespace papiary
