#pragma once

// How the ranks agree that a step has failed, and on the exception that every rank then throws.

#include <mpi.h>

#include <exception>
#include <optional>
#include <source_location>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "papiary/detail/text.hpp"
#include "papiary/mpi/collective_error.hpp"
#include "papiary/mpi/detail/causes.hpp"
#include "papiary/mpi/detail/channel.hpp"
#include "papiary/mpi/detail/entry.hpp"
#include "papiary/mpi/detail/error_table.hpp"
#include "papiary/mpi/detail/failure.hpp"
#include "papiary/mpi/detail/listed_type.hpp"

namespace papiary::detail {

// A class that arrives from another rank brings its name and text, but not the exception type that
// `add_class` gave it there. Ranks that differ in that type would take different `catch` blocks, so
// their errors say what differs.

class TypeComparison {
 public:
  /// Collective. A rank without memory has an empty `packed_failure`, and agrees with any type.
  TypeComparison(const Channel& channel, std::string_view packed_failure) noexcept
      : rank_{channel.rank()} {
    const EntryPtr error_class = registered_class_of(packed_failure);
    const std::string_view own_type =
        error_class ? error_table().exception_type(error_class->value).name : "";
    first_with_type_ = channel.lowest_rank_with(!own_type.empty());
    if (!first_with_type_) return;
    type_ = channel.broadcast(own_type, *first_with_type_);
    differs_here_ = !packed_failure.empty() && !type_.empty() && type_ != own_type;
    first_that_differs_ = channel.lowest_rank_with(differs_here_);
  }

  /// Adds the difference, if there is one, to the failure's message, and to what `check_mpi` throws
  /// for the class on a rank that differs.
  void tell(Failure& failure) const {
    const EntryPtr& error_class = class_of(failure.entry);
    if (!first_that_differs_ || !error_class->is_registered()) return;
    const auto difference_on = [&](int rank) {
      return concat({"add_class has given ", label(*error_class), " the type ", type_, " on rank ",
                     decimal(*first_with_type_), " but not on rank ", decimal(rank)});
    };
    failure.with_causes.message += concat({"; ", difference_on(*first_that_differs_)});
    if (differs_here_ && error_table().find(error_class->value) == error_class) {
      error_table().set_type_difference(error_class->value, difference_on(rank_));
    }
  }

 private:
  int rank_;
  std::optional<int> first_with_type_;
  std::string type_;  // The type on that rank.
  std::optional<int> first_that_differs_;
  bool differs_here_ = false;
};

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
