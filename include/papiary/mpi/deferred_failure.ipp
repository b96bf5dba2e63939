#pragma once

#include "papiary/mpi/deferred_failure.hpp"

#include <cerrno>
#include <new>
#include <optional>

#include "papiary/mpi/collectively.hpp"
#include "papiary/mpi/detail/hang_limit.hpp"
#include "papiary/mpi/detail/hang_watch.hpp"
#include "papiary/mpi/detail/known_rank.hpp"
#include "papiary/mpi/detail/last_words.hpp"
#include "papiary/mpi/detail/own_calls.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE DeferredFailure::~DeferredFailure() {
  if (!kept_.exception) return;
  detail::print_failure(detail::known_rank(), kept_.exception,
                        "this failure is dropped, since its DeferredFailure ends without a call of "
                        "check or discard");
}

PAPIARY_DETAIL_INLINE void DeferredFailure::discard() noexcept {
  const std::lock_guard lock{mutex_};
  kept_ = {};
}

PAPIARY_DETAIL_INLINE void DeferredFailure::agree(MPI_Comm comm,
                                                  std::span<const detail::ListedType> listed,
                                                  std::source_location where) {
  const Kept kept = [&] {
    const std::lock_guard lock{mutex_};
    return kept_;
  }();
  std::optional<detail::HangWatch> watch;
  if (kept.exception && !kept.watch) watch.emplace(kept.exception);
  const detail::OwnMpiCalls own_calls{"papiary::DeferredFailure::check"};
  const detail::Step step{detail::Step::Work::is_done, comm, listed, where, kept.exception};
  if (kept.exception) discard();  // Only now, so that a step that cannot begin loses nothing.
  step.end(kept.exception);
}

PAPIARY_DETAIL_INLINE void DeferredFailure::keep_current_exception() noexcept {
  const std::exception_ptr exception = detail::caught_exception();
  const std::lock_guard lock{mutex_};
  if (kept_.exception) return;
  kept_.exception = exception;
  detail::known_rank();  // The object may end after MPI_Finalize.
  if (!detail::hang_limit().is_set_by_program()) return;
  try {
    kept_.watch = std::make_shared<detail::HangWatch>(exception);
  } catch (const std::bad_alloc&) {
    detail::HangWatch::report_unwatched(exception, ENOMEM);
  }
}

}  // namespace papiary
