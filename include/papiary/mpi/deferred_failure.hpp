#pragma once

/// @file
/// A failure that waits for the end of the step.

#include <mpi.h>

#include <array>
#include <concepts>
#include <exception>
#include <memory>
#include <mutex>
#include <source_location>
#include <utility>

#include "papiary/mpi/collective_error.hpp"
#include "papiary/mpi/detail/agreement.hpp"
#include "papiary/mpi/detail/hang_watch.hpp"
#include "papiary/mpi/detail/listed_type.hpp"

namespace papiary {

/// Keeps a rank's first exception, so that the rank can still do the sends and receives that others
/// wait for, and fail with them afterwards. It also carries an exception out of an OpenMP thread.
///
/// A failure that is never checked is dropped, since a destructor cannot communicate.
class DeferredFailure {
 public:
  /// Calls `function`, also after a failure, and returns whether it threw nothing. Any threads may
  /// call this at once, whether or not they may call MPI.
  template <std::invocable Function>
  bool attempt(Function&& function) noexcept {
    try {
      static_cast<void>(std::forward<Function>(function)());
      return true;
    } catch (...) {
      keep(detail::caught_exception());
      return false;
    }
  }

  /// Returns if no rank of `comm` has kept an exception. Otherwise every rank throws, as from
  /// `collectively<Exceptions...>`, and is left with no failure, ready for the next step.
  ///
  /// Every rank of `comm` must call it, once its attempts have ended. Success costs one allreduce
  /// and no allocation. It refuses the communicators that `collectively` does.
  template <ListableException... Exceptions>
  void check(MPI_Comm comm, std::source_location where = std::source_location::current()) {
    static constexpr std::array<detail::ListedType, sizeof...(Exceptions)> listed{
        detail::listed_type<Exceptions>()...};
    detail::require_intracommunicator(comm, "DeferredFailure::check", where);
    const detail::Agreement agreement{comm, listed, where};
    const Kept kept = take();
    if (kept.exception) agreement.fail(kept.exception);
    agreement.succeed();
  }

 private:
  struct Kept {
    std::exception_ptr exception;
    std::unique_ptr<detail::HangWatch> watch;  // The rank may hang before it gets to `check`.
  };

  [[gnu::cold]] void keep(const std::exception_ptr& exception) noexcept {
    const std::lock_guard lock{mutex_};
    if (!kept_.exception) kept_ = {exception, detail::watch_for_hang(exception)};
  }

  Kept take() noexcept {
    const std::lock_guard lock{mutex_};
    return std::exchange(kept_, {});
  }

  std::mutex mutex_;
  Kept kept_;
};

}  // namespace papiary
