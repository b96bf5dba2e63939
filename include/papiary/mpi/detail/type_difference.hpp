#pragma once

// A class that arrives from another rank brings its name and text, but not the exception type that
// `add_class` gave it there. Ranks that differ in that type would take different `catch` blocks, so
// their errors say what differs.

#include <optional>
#include <string>
#include <string_view>

#include "papiary/detail/text.hpp"
#include "papiary/mpi/detail/channel.hpp"
#include "papiary/mpi/detail/entry.hpp"
#include "papiary/mpi/detail/error_table.hpp"
#include "papiary/mpi/detail/failure.hpp"

namespace papiary::detail {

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

}  // namespace papiary::detail
