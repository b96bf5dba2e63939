#pragma once

// The steps of `reduce`, on a communicator that is the reduction's own.

#include <mpi.h>

#include <bit>
#include <climits>
#include <optional>
#include <source_location>
#include <string>
#include <utility>

#include "papiary/cluster/detail/communicators.hpp"
#include "papiary/cluster/detail/wire.hpp"
#include "papiary/mpi/check.hpp"
#include "papiary/mpi/collectively.hpp"
#include "papiary/mpi/detail/channel.hpp"
#include "papiary/mpi/detail/runtime.hpp"
#include "papiary/mpi/errors_return.hpp"
#include "papiary/profile/detail/report/over_ranks.hpp"

namespace papiary::detail {

// The ranks that a rank talks to at one level of the tree, where neighbours are `step` apart.
struct TreeLinks {
  TreeLinks(int rank, int size, long long step) noexcept {
    const long long place = rank % (2 * step);
    if (place == step) parent = static_cast<int>(rank - step);
    if (place == 0 && rank + step < size) child = static_cast<int>(rank + step);
  }

  std::optional<int> parent;
  std::optional<int> child;
};

// Moves reports up a binomial tree and back down. A rank holds two reports at most. Each step that
// can fail runs collectively, so that no rank is left waiting for a rank that has failed.
class Reduction {
 public:
  Reduction(MPI_Comm everyone, std::source_location where) noexcept
      : everyone_{everyone}, where_{where} {}

  // Merges the reports of each `group`, on its first rank; the other ranks are left with none.
  void gather(Report& mine, MPI_Comm group) const {
    const int rank = rank_in(group);
    const int size = size_of(group);
    const int largest_group = maximum(size);
    for (long long step = 1; step < largest_group; step *= 2) {
      const TreeLinks links{rank, size, step};
      const std::string out =
          together([&] { return links.parent ? packed(std::exchange(mine, {})) : std::string{}; });
      const std::string in = exchange(out, links.parent, links.child, group);
      together([&] {
        if (links.child) mine = merged(mine, unpack_report(in));
      });
    }
  }

  // Gives every rank the report of rank 0. No rank could recover from a failed MPI_Bcast.
  void broadcast(Report& mine) const {
    const int rank = rank_in(everyone_);
    const int size = size_of(everyone_);
    std::string bytes = together([&] {
      if (rank != 0) return std::string{};
      trim_samples(mine);
      return packed(mine);
    });
    for (long long step = std::bit_ceil(static_cast<unsigned>(size)) / 2; step > 0; step /= 2) {
      const TreeLinks links{rank, size, step};
      std::string in = exchange(bytes, links.child, links.parent, everyone_);
      if (links.parent) bytes = std::move(in);
    }
    together([&] {
      if (rank != 0) mine = unpack_report(bytes);
    });
  }

  template <class Step>
  std::invoke_result_t<Step> together(Step&& step) const {
    return collectively(everyone_, std::forward<Step>(step), where_);
  }

  [[nodiscard]] int maximum(int mine) const noexcept {
    return Channel{everyone_, where_}.allreduce(mine, MPI_MAX);
  }

  [[nodiscard]] int rank_in(MPI_Comm comm) const noexcept { return Channel{comm, where_}.rank(); }

 private:
  [[nodiscard]] int size_of(MPI_Comm comm) const noexcept { return Channel{comm, where_}.size(); }

  [[nodiscard]] std::string packed(const Report& report) const {
    std::string bytes = pack_report(report);
    if (bytes.size() > INT_MAX) check_mpi(MPI_ERR_COUNT, "reduce: a report exceeds 2 GiB", where_);
    return bytes;
  }

  // A receive can be taken back, and a send cannot. So no rank sends until all receives are posted,
  // and no rank waits until all sends have been matched.
  [[nodiscard]] std::string exchange(const std::string& out, std::optional<int> to,
                                     std::optional<int> from, MPI_Comm group) const {
    const int out_size = static_cast<int>(out.size());
    const int largest = maximum(out_size);
    std::string in;
    MPI_Request receive = MPI_REQUEST_NULL;
    std::optional<MpiErrorsReturn>
        world;  // MPICH 4.0 raises the errors of a wait on that communicator.
    try {
      together([&] {
        if (!from) return;
        if (mpi_running()) world.emplace(MPI_COMM_WORLD, where_);
        in.resize(static_cast<std::size_t>(largest));
        MPI_Request posted = MPI_REQUEST_NULL;
        check_mpi(MPI_Irecv(in.data(), largest, MPI_BYTE, *from, 0, group, &posted),
                  "reduce: MPI_Irecv", where_);
        receive = posted;
      });
      together([&] {
        if (!to) return;
        check_mpi(MPI_Ssend(out.data(), out_size, MPI_BYTE, *to, 0, group), "reduce: MPI_Ssend",
                  where_);
      });
      together([&] {
        if (from) in.resize(bytes_received(receive));
      });
    } catch (...) {
      if (receive != MPI_REQUEST_NULL) take_back(receive);
      throw;
    }
    return in;
  }

  [[nodiscard]] std::size_t bytes_received(MPI_Request& receive) const {
    MPI_Status status{};
    int size = 0;
    check_mpi(MPI_Wait(&receive, &status), "reduce: MPI_Wait", where_);
    check_mpi(MPI_Get_count(&status, MPI_BYTE, &size), "reduce: MPI_Get_count", where_);
    return static_cast<std::size_t>(size);
  }

  // The buffer is about to be freed, so the receive must be over.
  static void take_back(MPI_Request& receive) noexcept {
    MPI_Cancel(&receive);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
  }

  MPI_Comm everyone_;
  std::source_location where_;
};

// `split` makes the communicator of this rank's node.
inline Report reduce_on(MPI_Comm comm, const Report& local, int (*split)(MPI_Comm, MPI_Comm*),
                        std::source_location where) {
  const Reduction reduction{comm, where};
  Report report = reduction.together([&] {
    if (local.over() == StatisticsOver::ranks) {
      check_mpi(MPI_ERR_ARG, "reduce: the report has been reduced already", where);
    }
    return as_rank({"reduce", where}, local, reduction.rank_in(comm));
  });
  // Splitting is slow on many ranks, so only events of the node cause a split.
  if (reduction.maximum(has_node_events(local) ? 1 : 0) != 0) {
    MPI_Comm node = MPI_COMM_NULL;
    reduction.together(
        [&] { check_mpi(split(comm, &node), "reduce: MPI_Comm_split_type", where); });
    use_and_free(node, [&] { reduction.gather(report, node); });
    reduction.together([&] { report = once_for_node(report); });
  }
  reduction.gather(report, comm);
  reduction.broadcast(report);
  return report;
}

}  // namespace papiary::detail
