#pragma once

// The collective calls that papiary makes for itself. A rank on which one fails cannot learn
// whether the others have come through, and has no way left to tell them. So it ends the job.

#include <mpi.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>
#include <cstring>
#include <exception>
#include <new>
#include <optional>
#include <source_location>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "papiary/detail/text.hpp"
#include "papiary/mpi/abort_job.hpp"
#include "papiary/mpi/detail/known_rank.hpp"
#include "papiary/mpi/detail/last_words.hpp"

namespace papiary::detail {

/// A communicator whose calls succeed or end the job.
class Channel {
 public:
  /// `failure` is an exception of this rank's that would be lost if the job ended.
  Channel(MPI_Comm comm, std::source_location where, std::exception_ptr failure = {}) noexcept
      : comm_{comm}, where_{where}, failure_{std::move(failure)} {}

  [[nodiscard]] MPI_Comm comm() const noexcept { return comm_; }
  [[nodiscard]] std::source_location where() const noexcept { return where_; }
  [[nodiscard]] const std::exception_ptr& failure() const noexcept { return failure_; }

  /// Ends the job unless `rc` is MPI_SUCCESS.
  void require(int rc, std::string_view call) const noexcept {
    if (rc != MPI_SUCCESS) abort_for(rc, call);
  }

  [[nodiscard]] int rank() const noexcept {
    int rank = 0;
    require(MPI_Comm_rank(comm_, &rank), "MPI_Comm_rank");
    return rank;
  }

  [[nodiscard]] int size() const noexcept {
    int size = 0;
    require(MPI_Comm_size(comm_, &size), "MPI_Comm_size");
    return size;
  }

  void barrier() const noexcept { require(MPI_Barrier(comm_), "MPI_Barrier"); }

  [[nodiscard]] int allreduce(int mine, MPI_Op op) const noexcept {
    int all = 0;
    require(MPI_Allreduce(&mine, &all, 1, MPI_INT, op, comm_), "MPI_Allreduce");
    return all;
  }

  /// Combines the ranks' values, which must hold no pointer, place by place and in any order.
  template <class Plain, void (*Combine)(const Plain& other, Plain& total) noexcept>
  void allreduce_values(std::span<Plain> values) const noexcept {
    // NOLINTNEXTLINE(readability-non-const-parameter): the signature is MPI's.
    const auto combine_all = [](void* others, void* totals, int* count, MPI_Datatype* /*type*/) {
      for (int i = 0; i < *count; ++i) {
        // To MPI these are bytes, so it need not align them.
        Plain other;
        Plain total;
        const std::size_t offset = static_cast<std::size_t>(i) * sizeof(Plain);
        std::memcpy(&other, static_cast<const char*>(others) + offset, sizeof other);
        std::memcpy(&total, static_cast<const char*>(totals) + offset, sizeof total);
        Combine(other, total);
        std::memcpy(static_cast<char*>(totals) + offset, &total, sizeof total);
      }
    };
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Op op = MPI_OP_NULL;
    require(MPI_Type_contiguous(sizeof(Plain), MPI_BYTE, &type), "MPI_Type_contiguous");
    require(MPI_Type_commit(&type), "MPI_Type_commit");
    require(MPI_Op_create(combine_all, 1, &op), "MPI_Op_create");
    require(MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), type, op,
                          comm_),
            "MPI_Allreduce");
    MPI_Op_free(&op);
    MPI_Type_free(&type);
  }

  /// Empty if `condition` is false on every rank.
  [[nodiscard]] std::optional<int> lowest_rank_with(bool condition) const noexcept {
    const int lowest = allreduce(condition ? rank() : INT_MAX, MPI_MIN);
    return lowest == INT_MAX ? std::nullopt : std::optional{lowest};
  }

  /// Overwrites `value`, which must hold no pointer, with the root's.
  template <class Plain>
  void broadcast_value(Plain& value, int root) const noexcept {
    require(MPI_Bcast(&value, sizeof value, MPI_BYTE, root, comm_), "MPI_Bcast");
  }

  /// The root's bytes, or an empty string on a rank without memory. The bytes come in pieces on the
  /// stack, so that such a rank still takes part in every broadcast.
  [[nodiscard]] std::string broadcast(std::string_view mine, int root) const noexcept {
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
      broadcast_value(piece, root);
      try {
        received.append(piece.bytes.data(), std::min(piece.remaining, piece.bytes.size()));
      } catch (const std::bad_alloc&) {
        whole = false;
      }
    } while (piece.remaining > piece.bytes.size());
    if (!whole) received.clear();
    return received;
  }

 private:
  [[noreturn, gnu::cold, gnu::noinline]] void abort_for(int rc,
                                                        std::string_view call) const noexcept {
    print_failure(known_rank(), failure_, nullptr);
    try {
      throw MpiError{rc, concat({"the job is ended, since papiary's own ", call, " has failed"}),
                     where_};
    } catch (...) {
      abort_job();
    }
  }

  MPI_Comm comm_;
  std::source_location where_;
  std::exception_ptr failure_;
};

}  // namespace papiary::detail
