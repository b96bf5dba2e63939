#pragma once

// papiary's own communicator for each communicator on which the ranks have agreed on a step. No
// call that the program makes on its communicator can match a call on the private one.

#include <mpi.h>

#include <array>
#include <atomic>
#include <new>
#include <optional>

#include "papiary/mpi/detail/handler_loan.hpp"
#include "papiary/mpi/detail/runtime.hpp"

namespace papiary::detail {

/// Nothing here locks or allocates: every agreement looks here, also on a rank without memory, and
/// MPI may hold its own lock when it frees a communicator.
class PrivateComms {
 public:
  /// The private communicator for `comm`, or MPI_COMM_NULL.
  [[nodiscard]] MPI_Comm find(MPI_Comm comm) const noexcept {
    for (const Slot& slot : slots_) {
      if (slot.comm == comm) return slot.private_comm;
    }
    return MPI_COMM_NULL;
  }

  [[nodiscard]] bool has_room() const noexcept {
    for (const Slot& slot : slots_) {
      if (slot.comm == MPI_COMM_NULL) return true;
    }
    return false;
  }

  /// Makes a private communicator for `comm` on every rank, or on none. Every rank of `comm` must
  /// be known to call this next, since the blocking calls here run on `comm` itself.
  void add(MPI_Comm comm) noexcept {
    MPI_Comm made = same_ranks_as(comm);
    Slot* const slot = made == MPI_COMM_NULL ? nullptr : claim_slot(comm);
    const int ready_here = slot != nullptr ? 1 : 0;
    int ready_everywhere = 0;
    MPI_Allreduce(&ready_here, &ready_everywhere, 1, MPI_INT, MPI_MIN, comm);
    if (slot != nullptr && ready_everywhere != 0) {
      slot->private_comm = made;
      keep_this_module_loaded();
      call_when_freed(comm, release, slot);
      return;
    }
    if (slot != nullptr) slot->comm = MPI_COMM_NULL;
    if (made != MPI_COMM_NULL) MPI_Comm_free(&made);
  }

 private:
  struct Slot {
    std::atomic<MPI_Comm> comm{MPI_COMM_NULL};
    std::atomic<MPI_Comm> private_comm{MPI_COMM_NULL};
  };

  // MPI_COMM_NULL if MPI has no communicator left. MPI_Comm_dup would run the copy callbacks of the
  // program's attributes.
  static MPI_Comm same_ranks_as(MPI_Comm comm) noexcept {
    std::optional<HandlerLoan> errors_return;
    try {
      errors_return.emplace(comm_owner(comm));
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the other ranks are waiting.
    }
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Comm made = MPI_COMM_NULL;
    MPI_Comm_group(comm, &group);
    const int rc = MPI_Comm_create(comm, group, &made);
    MPI_Group_free(&group);
    if (rc != MPI_SUCCESS) return MPI_COMM_NULL;
    MPI_Comm_set_errhandler(made, MPI_ERRORS_RETURN);
    return made;
  }

  Slot* claim_slot(MPI_Comm comm) noexcept {
    for (Slot& slot : slots_) {
      MPI_Comm vacant = MPI_COMM_NULL;
      if (slot.comm.compare_exchange_strong(vacant, comm)) return &slot;
    }
    return nullptr;
  }

  // An MPI that deletes the attributes of MPI_COMM_WORLD late in MPI_Finalize takes no more calls
  // by then, and frees every communicator itself.
  static int release(MPI_Comm /*comm*/, int /*key*/, void* value, void* /*extra*/) noexcept {
    Slot& slot = *static_cast<Slot*>(value);
    MPI_Comm private_comm = slot.private_comm.exchange(MPI_COMM_NULL);
    slot.comm = MPI_COMM_NULL;
    if (!mpi_finalized()) MPI_Comm_free(&private_comm);
    return MPI_SUCCESS;
  }

  // Few, because MPICH has only 2048 communicators for the whole process.
  std::array<Slot, 64> slots_;
};

}  // namespace papiary::detail
