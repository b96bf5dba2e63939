#pragma once

// Moves reports up a binomial tree and back down. A rank holds two reports at most. Each step that
// can throw runs collectively, so that no rank is left waiting for one that has failed.

#include <mpi.h>

#include <climits>
#include <source_location>
#include <string>
#include <utility>

#include "papiary/cluster/detail/merge.hpp"
#include "papiary/cluster/detail/wire.hpp"
#include "papiary/mpi/check.hpp"
#include "papiary/mpi/collectively.hpp"

namespace papiary::detail {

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
      const long long place = rank % (2 * step);
      const int to = place == step ? static_cast<int>(rank - step) : MPI_PROC_NULL;
      const int from =
          place == 0 && rank + step < size ? static_cast<int>(rank + step) : MPI_PROC_NULL;

      std::string out;
      std::string in;
      together([&] {
        if (to != MPI_PROC_NULL) out = packed(std::exchange(mine, {}));
      });
      const int out_size = static_cast<int>(out.size());
      int in_size = 0;
      exchange(&out_size, sizeof out_size, to, &in_size, sizeof in_size, from, group);
      together([&] { in.resize(static_cast<std::size_t>(in_size)); });
      exchange(out.data(), out_size, to, in.data(), in_size, from, group);
      together([&] {
        if (from != MPI_PROC_NULL) mine = merged(mine, unpack_report(in));
      });
    }
  }

  // Gives every rank the report of rank 0.
  void broadcast(Report& mine) const {
    const bool root = rank_in(everyone_) == 0;
    std::string bytes = together([&] { return root ? packed(mine) : std::string{}; });
    const int size = maximum(static_cast<int>(bytes.size()));
    together([&] { bytes.resize(static_cast<std::size_t>(size)); });
    check_mpi(MPI_Bcast(bytes.data(), size, MPI_BYTE, 0, everyone_), "reduce: MPI_Bcast", where_);
    together([&] {
      if (!root) mine = unpack_report(bytes);
    });
  }

  template <class Step>
  std::invoke_result_t<Step> together(Step&& step) const {
    return collectively(everyone_, std::forward<Step>(step), where_);
  }

  [[nodiscard]] int maximum(int mine) const { return allreduce(mine, MPI_MAX, everyone_, where_); }

  [[nodiscard]] int rank_in(MPI_Comm comm) const {
    int rank = 0;
    check_mpi(MPI_Comm_rank(comm, &rank), "reduce: MPI_Comm_rank", where_);
    return rank;
  }

 private:
  [[nodiscard]] int size_of(MPI_Comm comm) const {
    int size = 0;
    check_mpi(MPI_Comm_size(comm, &size), "reduce: MPI_Comm_size", where_);
    return size;
  }

  [[nodiscard]] std::string packed(const Report& report) const {
    std::string bytes = pack_report(report);
    if (bytes.size() > INT_MAX) check_mpi(MPI_ERR_COUNT, "reduce: a report exceeds 2 GiB", where_);
    return bytes;
  }

  void exchange(const void* out, int out_size, int to, void* in, int in_size, int from,
                MPI_Comm group) const {
    check_mpi(MPI_Sendrecv(out, out_size, MPI_BYTE, to, 0, in, in_size, MPI_BYTE, from, 0, group,
                           MPI_STATUS_IGNORE),
              "reduce: MPI_Sendrecv", where_);
  }

  MPI_Comm everyone_;
  std::source_location where_;
};

}  // namespace papiary::detail
