#pragma once

// How the ranks agree that a step has failed, and on the exception that every rank then throws.

#include <mpi.h>

#include <exception>
#include <source_location>
#include <span>
#include <string>
#include <utility>

#include "papiary/mpi/collective_error.hpp"
#include "papiary/mpi/detail/causes.hpp"
#include "papiary/mpi/detail/channel.hpp"
#include "papiary/mpi/detail/failure.hpp"
#include "papiary/mpi/detail/listed_type.hpp"
#include "papiary/mpi/detail/type_difference.hpp"

namespace papiary::detail {

/// The end of one step, at which the ranks learn whether any of them has failed.
///
/// A rank that has failed may have skipped inner steps on the same communicator, at whose ends the
/// other ranks arrive. So only the ranks of the greatest depth throw, and the rest stay and agree
/// again, until all have come out to the same step.
class Agreement {
 public:
  /// The channel has this rank's failure, if there is one. An inner step has a greater `depth`.
  explicit Agreement(Channel channel, int depth = 0,
                     std::span<const ListedType> listed = {}) noexcept
      : channel_{std::move(channel)}, depth_{depth}, listed_{listed} {}

  /// Returns if no rank has failed.
  void reach() const {
    while (const int threw = count(channel_.failure() != nullptr)) fail_together(threw);
  }

 private:
  [[nodiscard]] int count(bool this_rank) const noexcept {
    return channel_.allreduce(this_rank ? 1 : 0, MPI_SUM);
  }

  // No rank may leave before the last call on the channel, even if it has no memory.
  [[gnu::cold, gnu::noinline]] void fail_together(int threw) const {
    const bool is_innermost = channel_.allreduce(depth_, MPI_MAX) == depth_;

    // Ranks that pass on the failure of an inner step count only if no other rank is to blame.
    const std::exception_ptr& thrown = channel_.failure();
    const bool first_hand = thrown && !is_second_hand(thrown);
    const int to_blame = count(first_hand);
    const std::exception_ptr own = first_hand || to_blame == 0 ? own_exception(thrown) : nullptr;

    const int origin = channel_.lowest_rank_with(own != nullptr).value_or(0);
    // The list of an outer step means nothing to the ranks that throw now.
    const auto listed = is_innermost ? listed_ : std::span<const ListedType>{};
    const std::string bytes =
        channel_.broadcast(channel_.rank() == origin ? packed(own, listed) : "", origin);
    const TypeComparison types{channel_, bytes};
    if (!is_innermost) return;

    Failure failure = unpack(bytes);
    types.tell(failure);
    raise(failure, origin, to_blame == 0 ? threw : to_blame, own);
  }

  // Empty if this rank has no memory to pack the exception.
  [[nodiscard]] static std::string packed(const std::exception_ptr& own,
                                          std::span<const ListedType> listed) noexcept {
    try {
      return pack(failure_of(own, listed));
    } catch (...) {
      return {};
    }
  }

  [[noreturn]] void raise(const Failure& failure, int origin, int failed_count,
                          const std::exception_ptr& own) const {
    const auto code = EntryAccess::wrap<MpiErrorCode>(failure.entry);
    const std::source_location where = channel_.where();
    CollectiveError error{code, origin, failed_count, failure.with_causes.message, where};
    if (const std::string& place = failure.with_causes.place; !place.empty()) {
      ErrorAccess::reword(error, error.message(), place);
    }
    try {
      relay<Relayed>(error, own);
    } catch (const CollectiveError&) {
      if (failure.type < listed_.size()) listed_[failure.type].raise(code, failure.as_type, where);
      throw;
    }
  }

  Channel channel_;
  int depth_;
  std::span<const ListedType> listed_;
};

}  // namespace papiary::detail
