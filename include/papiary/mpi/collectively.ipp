#pragma once

#include "papiary/mpi/collectively.hpp"

#include <exception>
#include <span>

#include "papiary/mpi/detail/agreement.hpp"
#include "papiary/mpi/detail/channel.hpp"
#include "papiary/mpi/detail/hang_limit.hpp"
#include "papiary/mpi/detail/hang_watch.hpp"
#include "papiary/mpi/detail/listed_type.hpp"
#include "papiary/mpi/detail/own_calls.hpp"
#include "papiary/mpi/detail/private_comms.hpp"
#include "papiary/mpi/detail/refuse.hpp"

namespace papiary::detail {

PAPIARY_DETAIL_INLINE Step::Step(Work work, MPI_Comm comm, std::span<const ListedType> listed,
                                 std::source_location where, const std::exception_ptr& failure)
    : comm_{comm}, listed_{listed}, where_{where}, private_comm_{private_comms().find(comm)} {
  if (!private_comm_ || private_comms().finalize_has_begun()) {
    const auto call = work == Work::follows ? "collectively" : "DeferredFailure::check";
    require_intracommunicator(comm, call, where);
  }
  if (!private_comm_) {
    const Channel users{comm, where, failure};
    if (users.size() == 1) return;
    const OwnMpiCalls own_calls{"papiary::collectively set-up"};
    hang_limit().read_environment();  // So that a typing error shows before any failure.
    make_private_comm(users, work);
    private_comm_ = private_comms().find(comm);
  }
  comm_ = private_comm_->comm;
  // A `check` is less deep than a `collectively` beside it, which may lie in one of its attempts.
  depth_ = 2 * private_comm_->open_steps++ + (work == Work::follows ? 1 : 0);
}

PAPIARY_DETAIL_INLINE Step::~Step() {
  if (private_comm_) --private_comm_->open_steps;
}

PAPIARY_DETAIL_INLINE void Step::end(const std::exception_ptr& failure) const {
  if (!private_comm_ && !failure) return;
  const OwnMpiCalls own_calls{"papiary::collectively"};
  Agreement{Channel{comm_, where_, failure}, depth_, listed_}.reach();
}

PAPIARY_DETAIL_INLINE void Step::fail() const {
  const std::exception_ptr thrown = caught_exception();
  const HangWatch watch{thrown};
  end(thrown);
  std::terminate();  // Not reached: `end` throws on a rank that has failed.
}

}  // namespace papiary::detail
