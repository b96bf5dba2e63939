#pragma once

// How the ranks agree that a step has failed, and on the exception that every rank then throws.

#include <mpi.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <exception>
#include <new>
#include <source_location>
#include <span>
#include <string>
#include <string_view>

#include "papiary/detail/text.hpp"
#include "papiary/mpi/check.hpp"
#include "papiary/mpi/collective_error.hpp"
#include "papiary/mpi/detail/causes.hpp"
#include "papiary/mpi/detail/failure.hpp"
#include "papiary/mpi/detail/failure_count.hpp"
#include "papiary/mpi/detail/listed_type.hpp"
#include "papiary/mpi/detail/own_calls.hpp"
#include "papiary/mpi/detail/refuse.hpp"

namespace papiary::detail {

inline void require_intracommunicator(MPI_Comm comm, std::string_view call,
                                      std::source_location where) {
  require_usable(comm, call, where);
  if (is_predefined(comm)) return;
  int inter = 0;
  check_mpi(MPI_Comm_test_inter(comm, &inter), call, where);
  if (inter != 0) {
    refuse(MPI_ERR_COMM, {call, ": an intercommunicator is not supported; use MPI_Intercomm_merge"},
           where);
  }
}

inline int allreduce(int mine, MPI_Op op, MPI_Comm comm, std::source_location where) {
  int all = 0;
  check_mpi(MPI_Allreduce(&mine, &all, 1, MPI_INT, op, comm), "collectively: MPI_Allreduce", where);
  return all;
}

/// The root's bytes, or an empty string on a rank without memory. The bytes come in pieces on the
/// stack, so that such a rank still takes part in every broadcast.
inline std::string broadcast(std::string_view mine, int root, MPI_Comm comm,
                             std::source_location where) {
  struct {
    std::size_t remaining;
    // Above 4 KiB, Intel MPI 2021.13 can hang if another thread is in MPI_Allreduce.
    std::array<char, 2048> bytes;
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

/// The end of one step, at which the ranks of a communicator learn whether any rank has failed.
class Agreement {
 public:
  /// A profile shows the wait for the other ranks in a row named `row`.
  Agreement(std::string_view row, MPI_Comm comm, std::span<const ListedType> listed,
            std::source_location where) noexcept
      : own_calls_{row}, comm_{comm}, listed_{listed}, where_{where} {}

  /// For a rank that threw nothing. Returns if no rank threw.
  void succeed() const {
    const int threw = count_failures(false, comm_, where_);
    if (threw != 0) fail_together(nullptr, threw);
  }

  /// For a rank that threw.
  [[noreturn, gnu::cold]] void fail(const std::exception_ptr& thrown) const {
    fail_together(thrown, count_failures(true, comm_, where_));
  }

 private:
  [[noreturn, gnu::cold, gnu::noinline]] void fail_together(const std::exception_ptr& thrown,
                                                            int threw) const {
    // Ranks that pass on the failure of an inner step count only if no other rank is to blame.
    const bool first_hand = thrown && !is_second_hand(thrown);
    const int to_blame = allreduce(first_hand ? 1 : 0, MPI_SUM, comm_, where_);
    const std::exception_ptr own = first_hand || to_blame == 0 ? own_exception(thrown) : nullptr;

    int rank = 0;
    check_mpi(MPI_Comm_rank(comm_, &rank), "collectively: MPI_Comm_rank", where_);
    const int origin = allreduce(own ? rank : INT_MAX, MPI_MIN, comm_, where_);
    const std::string bytes = broadcast(rank == origin ? packed(own) : "", origin, comm_, where_);
    raise(unpack(bytes), origin, to_blame == 0 ? threw : to_blame, own);
  }

  // Empty if this rank has no memory to pack the exception.
  [[nodiscard]] std::string packed(const std::exception_ptr& own) const noexcept {
    try {
      return pack(failure_of(own, listed_));
    } catch (...) {
      return {};
    }
  }

  [[noreturn]] void raise(const Failure& failure, int origin, int failed_count,
                          const std::exception_ptr& own) const {
    const auto code = EntryAccess::wrap<MpiErrorCode>(failure.entry);
    CollectiveError error{code, origin, failed_count, failure.with_causes.message, where_};
    if (const std::string& place = failure.with_causes.place; !place.empty()) {
      ErrorAccess::reword(error, error.message(), place);
    }
    try {
      relay(error, own);
    } catch (const CollectiveError&) {
      if (failure.type < listed_.size()) listed_[failure.type].raise(code, failure.as_type, where_);
      throw;
    }
  }

  OwnMpiCalls own_calls_;
  MPI_Comm comm_;
  std::span<const ListedType> listed_;
  std::source_location where_;
};

}  // namespace papiary::detail
