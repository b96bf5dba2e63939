#pragma once

/// @file
/// A failure on one rank, thrown on all.

#include <mpi.h>

#include <algorithm>
#include <array>
#include <climits>
#include <concepts>
#include <cstddef>
#include <exception>
#include <new>
#include <source_location>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "papiary/detail/text.hpp"
#include "papiary/mpi/check.hpp"
#include "papiary/mpi/detail/failure.hpp"
#include "papiary/mpi/error.hpp"

namespace papiary {

/// What `collectively` throws on every rank. Its code and message are those of the lowest rank
/// that failed. On each rank that failed, `std::rethrow_if_nested` throws that rank's own
/// exception.
class [[gnu::visibility("default")]] CollectiveError : public MpiError {
 public:
  /// `cause` is the `what()` of the exception on the rank `origin`.
  CollectiveError(const MpiErrorCode& error, int origin, int failed, std::string_view cause,
                  std::source_location where = std::source_location::current())
      : MpiError{detail::concat(
                     {"rank ", detail::decimal(origin), others(failed - 1), " failed: ", cause}),
                 error, where},
        origin_rank_{origin},
        failed_count_{failed} {}

  /// The lowest rank that failed, in the communicator given to `collectively`.
  [[nodiscard]] int origin_rank() const noexcept { return origin_rank_; }

  /// How many ranks failed.
  [[nodiscard]] int failed_count() const noexcept { return failed_count_; }

 private:
  static std::string others(int count) {
    if (count < 1) return {};
    return detail::concat({" and ", detail::decimal(count), count == 1 ? " other" : " others"});
  }

  int origin_rank_;
  int failed_count_;
};

namespace detail {

inline void require_intracommunicator(MPI_Comm comm, std::source_location where) {
  require_usable(comm, "collectively", where);
  if (is_predefined(comm)) return;
  int inter = 0;
  check_mpi(MPI_Comm_test_inter(comm, &inter), "collectively: MPI_Comm_test_inter", where);
  if (inter != 0) {
    refuse(MPI_ERR_COMM,
           {"collectively: an intercommunicator is not supported; use MPI_Intercomm_merge"}, where);
  }
}

inline int allreduce(int mine, MPI_Op op, MPI_Comm comm, std::source_location where) {
  int all = 0;
  check_mpi(MPI_Allreduce(&mine, &all, 1, MPI_INT, op, comm), "collectively: MPI_Allreduce", where);
  return all;
}

/// The root's bytes; none on a rank that has no memory for them. They come in pieces on the stack,
/// so that such a rank still takes part in every broadcast.
inline std::string broadcast(std::string_view mine, int root, MPI_Comm comm,
                             std::source_location where) {
  struct {
    std::size_t remaining;
    std::array<char, 8192> bytes;
  } piece{};
  std::string received;
  bool whole = true;
  do {
    piece.remaining = mine.size();
    mine.remove_prefix(mine.copy(piece.bytes.data(), piece.bytes.size()));
    check_mpi(MPI_Bcast(&piece, sizeof piece, MPI_BYTE, root, comm), "collectively: MPI_Bcast",
              where);
    try {
      received.append(piece.bytes.data(), std::min(piece.remaining, piece.bytes.size()));
    } catch (const std::bad_alloc&) {
      whole = false;
    }
  } while (piece.remaining > piece.bytes.size());
  if (!whole) received.clear();
  return received;
}

inline std::string packed_current_failure() noexcept {
  constexpr std::size_t longest_message = std::size_t{128} * 1024;
  try {
    Failure failure = current_failure();
    if (failure.message.size() > longest_message) {
      failure.message = concat({utf8_prefix(failure.message, longest_message), "..."});
    }
    return pack(failure);
  } catch (...) {
    return {};
  }
}

/// Every rank comes here once any has failed; one that failed, from the handler of its exception.
[[noreturn, gnu::cold, gnu::noinline]] inline void fail_together(MPI_Comm comm, bool failed_here,
                                                                 int failed_count,
                                                                 std::source_location where) {
  int rank = 0;
  check_mpi(MPI_Comm_rank(comm, &rank), "collectively: MPI_Comm_rank", where);
  const int origin = allreduce(failed_here ? rank : INT_MAX, MPI_MIN, comm, where);
  const std::string bytes =
      broadcast(rank == origin ? packed_current_failure() : "", origin, comm, where);

  const Failure failure =
      bytes.empty() ? Failure{predefined_entry(MPI_ERR_NO_MEM), "no memory to describe the error"}
                    : unpack(bytes);
  const auto code = EntryAccess::wrap<MpiErrorCode>(failure.entry);
  if (!failed_here) throw CollectiveError{code, origin, failed_count, failure.message, where};
  std::throw_with_nested(CollectiveError{code, origin, failed_count, failure.message, where});
}

template <class Function>
decltype(auto) call_or_fail_together(MPI_Comm comm, Function&& function,
                                     std::source_location where) {
  try {
    return std::forward<Function>(function)();
  } catch (...) {
    fail_together(comm, true, allreduce(1, MPI_SUM, comm, where), where);
  }
}

inline void confirm_success(MPI_Comm comm, std::source_location where) {
  const int failed_count = allreduce(0, MPI_SUM, comm, where);
  if (failed_count != 0) fail_together(comm, false, failed_count, where);
}

// A function of its own, so that the result is built in place: a move could throw on one rank.
template <class Function>
std::invoke_result_t<Function> confirmed_result(MPI_Comm comm, Function&& function,
                                                std::source_location where) {
  std::invoke_result_t<Function> result =
      call_or_fail_together(comm, std::forward<Function>(function), where);
  confirm_success(comm, where);
  return result;
}

}  // namespace detail

/// Calls `function` and returns its result if it threw on no rank of `comm`. Otherwise every rank
/// throws `CollectiveError`. Success costs one allreduce and no allocation.
///
/// Every rank of `comm` must call it, and `function` must not skip, by throwing, a collective call
/// that other ranks enter. It throws `MpiError`, without calling `function`, for `MPI_COMM_NULL`,
/// for an intercommunicator and when MPI is not running.
template <std::invocable Function>
std::invoke_result_t<Function> collectively(
    MPI_Comm comm, Function&& function,
    std::source_location where = std::source_location::current()) {
  detail::require_intracommunicator(comm, where);
  if constexpr (std::is_void_v<std::invoke_result_t<Function>>) {
    detail::call_or_fail_together(comm, std::forward<Function>(function), where);
    detail::confirm_success(comm, where);
  } else {
    return detail::confirmed_result(comm, std::forward<Function>(function), where);
  }
}

}  // namespace papiary
