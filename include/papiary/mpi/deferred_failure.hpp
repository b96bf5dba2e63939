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
#include <span>
#include <utility>

#include "papiary/mpi/collective_error.hpp"
#include "papiary/mpi/detail/listed_type.hpp"
#include "papiary/mpi/exception_types.hpp"

namespace papiary {

namespace detail {
class HangWatch;
}

/// Keeps a rank's first exception, so that the rank can still do the sends and receives that other
/// ranks wait for, and all can fail together afterwards. The object also carries an exception out
/// of an OpenMP thread.
///
/// The hang limit counts while a rank that has failed waits in `check`. After `abort_job_on_hang`,
/// it counts from the failure.
class DeferredFailure {
 public:
  /// Holds no failure.
  DeferredFailure() = default;

  DeferredFailure(const DeferredFailure&) = delete;
  DeferredFailure& operator=(const DeferredFailure&) = delete;

  /// A destructor cannot communicate, so a failure that is still held is printed, with the rank, to
  /// standard error.
  ~DeferredFailure();

  /// Calls `function`, even after a failure, and returns whether the function threw nothing.
  /// Several threads may make this call at once, including threads that may not call MPI.
  ///
  /// Keep communication outside. A rank that skips one of your collective calls here goes on to
  /// your next one, and MPI may match the two.
  template <std::invocable Function>
  bool attempt(Function&& function) noexcept {
    try {
      static_cast<void>(std::forward<Function>(function)());
      return true;
    } catch (...) {
      keep_current_exception();
      return false;
    }
  }

  /// Returns if no rank of `comm` has kept an exception. Otherwise every rank throws, as from
  /// `collectively<Exceptions...>`, and is left with no failure, ready for the next step.
  ///
  /// Every rank of `comm` must make this call, once the rank's attempts have ended. The cost, the
  /// hang limit and the communicators that are refused are those of `collectively`. If no
  /// communicator is left, the object keeps its failure. On Open MPI 4.1, wait for any pending
  /// `MPI_Comm_idup` of `comm` before the first call, which can otherwise hang.
  template <ListableException... Exceptions>
  void check(MPI_Comm comm, std::source_location where = std::source_location::current()) {
    static constexpr std::array<detail::ListedType, sizeof...(Exceptions)> listed{
        detail::listed_type<Exceptions>()...};
    agree(comm, listed, where);
  }

  /// Drops this rank's failure, if there is one, for a program that has dealt with it itself. The
  /// call is not collective.
  void discard() noexcept;

 private:
  struct Kept {
    std::exception_ptr exception;
    std::shared_ptr<detail::HangWatch> watch;  // Only after `abort_job_on_hang`.
  };

  void agree(MPI_Comm comm, std::span<const detail::ListedType> listed, std::source_location where);
  [[gnu::cold]] void keep_current_exception() noexcept;

  std::mutex mutex_;
  Kept kept_;
};

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/mpi/deferred_failure.ipp"
#endif
