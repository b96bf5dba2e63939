#pragma once

// papiary's own communicator for each communicator on which the ranks agree on steps. No call that
// the program makes on its communicator can match a call on the private one.

#include <mpi.h>

#include <atomic>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <optional>
#include <utility>

#include "papiary/detail/process_wide.hpp"
#include "papiary/mpi/check.hpp"
#include "papiary/mpi/detail/agreement.hpp"
#include "papiary/mpi/detail/channel.hpp"
#include "papiary/mpi/detail/handler_loan.hpp"
#include "papiary/mpi/detail/hang_watch.hpp"
#include "papiary/mpi/detail/runtime.hpp"
#include "papiary/mpi/detail/step.hpp"

namespace papiary::detail {

/// The steps that are under way share it, since a step may free the program's communicator.
struct PrivateComm {
  explicit PrivateComm(MPI_Comm made) noexcept : comm{made} {}
  PrivateComm(PrivateComm&& other) noexcept : comm{std::exchange(other.comm, MPI_COMM_NULL)} {}
  PrivateComm& operator=(PrivateComm&&) = delete;

  // An MPI that deletes the attributes of MPI_COMM_WORLD late in MPI_Finalize takes no more calls
  // by then, and frees every communicator itself.
  ~PrivateComm() {
    if (comm != MPI_COMM_NULL && !mpi_finalized()) MPI_Comm_free(&comm);
  }

  MPI_Comm comm;
  int open_steps = 0;
};

/// By the program's communicator. An attribute could hold the same, but its key would not outlive a
/// session. Nothing here calls MPI under the lock, since MPI may hold its own when it frees a
/// communicator.
class PrivateComms {
 public:
  /// Null if `comm` has none.
  [[nodiscard]] std::shared_ptr<PrivateComm> find(MPI_Comm comm) noexcept {
    const std::lock_guard lock{mutex_};
    const auto found = by_comm_.find(comm);
    return found == by_comm_.end() ? nullptr : found->second;
  }

  void add(MPI_Comm comm, PrivateComm made) {
    const auto shared = std::make_shared<PrivateComm>(std::move(made));
    const std::lock_guard lock{mutex_};
    by_comm_.emplace(comm, shared);
  }

  void remove(MPI_Comm comm) noexcept {
    std::unique_lock lock{mutex_};
    const auto removed = by_comm_.extract(comm);
    lock.unlock();
  }

  /// Whether MPI_Finalize has begun, once `watch_for_finalize` has been called. To ask MPI in each
  /// step whether it still runs would add a tenth to the step's time.
  [[nodiscard]] bool finalize_has_begun() const noexcept { return finalize_has_begun_; }

  /// MPI_Finalize deletes the attributes of MPI_COMM_SELF first. Open MPI 5 never deletes those of
  /// MPI_COMM_WORLD. Returns MPI's return code.
  [[nodiscard]] int watch_for_finalize() noexcept {
    if (!mpi_running() || watches_.exchange(true)) return MPI_SUCCESS;
    return call_when_freed(MPI_COMM_SELF, note_freed<MPI_Comm>, &finalize_has_begun_);
  }

 private:
  std::atomic<bool> watches_{false};
  std::atomic<bool> finalize_has_begun_{false};
  std::mutex mutex_;
  std::map<MPI_Comm, std::shared_ptr<PrivateComm>> by_comm_;
};

inline PrivateComms& private_comms() noexcept {
  return process_wide<PrivateComms>("private communicators");
}

inline int remove_private_comm(MPI_Comm comm, int /*key*/, void* /*value*/,
                               void* /*extra*/) noexcept {
  private_comms().remove(comm);
  return MPI_SUCCESS;
}

// Collective, and returns MPI's return code. A rank that has failed may have skipped a collective
// call in which the others still wait, and no message from here may match that call. MPI_Comm_dup
// is no choice, since it would run the copy callbacks of the program's attributes.
inline int create_comm(const Channel& users, MPI_Group group, Step::Work work, MPI_Comm& made) {
  // MPI_Comm_create_group matches only itself, under the same tag. Programs seldom choose this tag.
  constexpr int tag = 0x7061;
  if (is_mpich()) return MPI_Comm_create_group(users.comm(), group, tag, &made);

  // On Open MPI 4.1 that call hangs while a wildcard receive is pending, and MPI_Comm_create can
  // match a skipped call. A barrier there matches only a barrier, so the ranks meet in one, and in
  // a second in case the skipped call was a barrier. Before the work they go without, since that
  // MPI hangs after a barrier if an MPI_Comm_idup is pending.
  if (work == Step::Work::is_done) {
    users.barrier();
    users.barrier();
  }
  return MPI_Comm_create(users.comm(), group, &made);
}

// Collective, and throws only on the rank that fails.
inline void add_private_comm(const Channel& users, Step::Work work) {
  MPI_Group group = MPI_GROUP_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  users.require(MPI_Comm_group(users.comm(), &group), "MPI_Comm_group");
  const int rc = create_comm(users, group, work, comm);
  MPI_Group_free(&group);
  check_mpi(rc, "papiary needs a private communicator, and MPI may have none left", users.where());
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  private_comms().add(users.comm(), PrivateComm{comm});
}

/// Makes the private communicator on every rank, or throws `CollectiveError` on every rank. The
/// calls run on the program's communicator.
[[gnu::cold]] inline void make_private_comm(const Channel& users, Step::Work work) {
  std::optional<HandlerLoan> errors_return;
  try {
    errors_return.emplace(comm_owner(users.comm()));
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the other ranks are waiting.
  }
  std::exception_ptr failure;
  try {
    add_private_comm(users, work);
  } catch (...) {
    failure = std::current_exception();
  }
  try {
    // Open MPI leaves the other ranks inside an MPI_Comm_create that fails on one.
    const HangWatch watch{failure};
    Agreement{Channel{users.comm(), users.where(), failure}}.reach();
  } catch (...) {
    private_comms().remove(users.comm());
    throw;
  }
  keep_this_module_loaded();
  users.require(call_when_freed(users.comm(), remove_private_comm, nullptr), "MPI_Comm_set_attr");
  users.require(private_comms().watch_for_finalize(), "MPI_Comm_set_attr");
}

}  // namespace papiary::detail
