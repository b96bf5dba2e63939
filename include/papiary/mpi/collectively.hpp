#pragma once

/// @file
/// A failure on one rank, thrown on all.

#include <mpi.h>

#include <array>
#include <concepts>
#include <exception>
#include <source_location>
#include <span>
#include <type_traits>
#include <utility>

#include "papiary/mpi/collective_error.hpp"
#include "papiary/mpi/detail/agreement.hpp"
#include "papiary/mpi/detail/hang_watch.hpp"
#include "papiary/mpi/detail/listed_type.hpp"

namespace papiary {
namespace detail {

template <class Function>
decltype(auto) call_or_fail(const Agreement& agreement, Function&& function) {
  try {
    return std::forward<Function>(function)();
  } catch (...) {
    const std::exception_ptr thrown = caught_exception();
    const auto watch = watch_for_hang(thrown);
    agreement.fail(thrown);
  }
}

// A function of its own, so that the result is built in place: a move could throw on one rank.
template <class Function>
std::invoke_result_t<Function> agreed_result(const Agreement& agreement, Function&& function) {
  std::invoke_result_t<Function> result = call_or_fail(agreement, std::forward<Function>(function));
  agreement.succeed();
  return result;
}

template <class Function>
std::invoke_result_t<Function> run_step(MPI_Comm comm, Function&& function,
                                        std::span<const ListedType> listed,
                                        std::source_location where) {
  require_intracommunicator(comm, "collectively", where);
  const Agreement agreement{comm, listed, where};
  if constexpr (std::is_void_v<std::invoke_result_t<Function>>) {
    call_or_fail(agreement, std::forward<Function>(function));
    agreement.succeed();
  } else {
    return agreed_result(agreement, std::forward<Function>(function));
  }
}

}  // namespace detail

/// Calls `function` and returns its result if it threw on no rank of `comm`. Otherwise every rank
/// throws `CollectiveError`. Success costs one allreduce and no allocation.
///
/// Every rank of `comm` must call it, and `function` must not skip, by throwing, a send, a receive
/// or a collective call that another rank waits for; see `DeferredFailure` and `abort_job_on_hang`.
/// It throws `MpiError`, without calling `function`, for `MPI_COMM_NULL`, for an intercommunicator
/// and when MPI is not running.
template <std::invocable Function>
std::invoke_result_t<Function> collectively(
    MPI_Comm comm, Function&& function,
    std::source_location where = std::source_location::current()) {
  return detail::run_step(comm, std::forward<Function>(function), {}, where);
}

/// The same, with a list of types that arrive as themselves, as in `collectively<MeshError>`. If
/// the exception of the lowest rank that failed is of a listed type, every rank throws the first
/// such type, with that code and message. The `CollectiveError` is then nested in it.
///
/// Every rank must give the same list.
template <ListableException Exception, ListableException... Others, std::invocable Function>
std::invoke_result_t<Function> collectively(
    MPI_Comm comm, Function&& function,
    std::source_location where = std::source_location::current()) {
  static constexpr std::array listed{detail::listed_type<Exception>(),
                                     detail::listed_type<Others>()...};
  return detail::run_step(comm, std::forward<Function>(function), listed, where);
}

}  // namespace papiary
