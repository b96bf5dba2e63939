#pragma once

// The rules of mpi_calls.hpp: what a call has sent or found.
//
// A rule looks only at the arguments that MPI uses on this rank. The others may be null, and asking
// MPI about them would end the job. It runs after its call has succeeded, or before the call if
// another thread could free an argument meanwhile. So it asks nothing about a null handle.

#include <mpi.h>

#include "papiary/cluster/detail/persistent_sends.hpp"

namespace papiary::detail::mpi_rules {

inline constexpr MpiOutcome nothing{};

inline MpiOutcome found(int flag) noexcept { return {.found_nothing = flag == 0}; }

// MPI_Type_size_c would be missing where a program runs on an MPI 3 of the same ABI. MPI 4.1 has
// deprecated the call that all have.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
inline MpiOutcome bytes(MPI_Count count, MPI_Datatype type) noexcept {
  MPI_Count size = 0;
  if (count > 0 && type != MPI_DATATYPE_NULL && type != MPI_Datatype{})
    PMPI_Type_size_x(type, &size);
  return {count * size};
}
#pragma GCC diagnostic pop

inline MpiOutcome to_rank(MPI_Count count, MPI_Datatype type, int rank) noexcept {
  return bytes(rank == MPI_PROC_NULL ? 0 : count, type);
}

inline MpiOutcome fetch(MPI_Count count, MPI_Datatype type, int rank, MPI_Op op) noexcept {
  return to_rank(op == MPI_NO_OP ? 0 : count, type, rank);
}

// A buffer with a block for each peer. A call gives one count and one type, or an array of either.
class Blocks {
 public:
  Blocks(MPI_Count count, MPI_Datatype type) noexcept : count_{count}, type_{type} {}
  Blocks(const int* counts, MPI_Datatype type) noexcept : counts_{counts}, type_{type} {}
  Blocks(const int* counts, const MPI_Datatype* types) noexcept : counts_{counts}, types_{types} {}
  Blocks(const MPI_Count* counts, MPI_Datatype type) noexcept : large_{counts}, type_{type} {}
  Blocks(const MPI_Count* counts, const MPI_Datatype* types) noexcept
      : large_{counts}, types_{types} {}

  [[nodiscard]] MpiOutcome one(int i) const noexcept {
    return bytes(count(i), types_ != nullptr ? types_[i] : type_);
  }

  [[nodiscard]] MpiOutcome first(int blocks) const noexcept {
    if (counts_ == nullptr && large_ == nullptr) return bytes(count_ * blocks, type_);
    long long sum = 0;
    for (int i = 0; i < blocks; ++i) sum += types_ != nullptr ? one(i).bytes : count(i);
    return types_ != nullptr ? MpiOutcome{sum} : bytes(sum, type_);
  }

 private:
  [[nodiscard]] MPI_Count count(int i) const noexcept {
    if (counts_ != nullptr) return counts_[i];
    return large_ != nullptr ? large_[i] : count_;
  }

  MPI_Count count_ = 0;
  const int* counts_ = nullptr;
  const MPI_Count* large_ = nullptr;
  MPI_Datatype type_ = MPI_DATATYPE_NULL;
  const MPI_Datatype* types_ = nullptr;
};

inline int ask(int (*question)(MPI_Comm, int*), MPI_Comm comm) noexcept {
  int answer = 0;
  if (comm != MPI_COMM_NULL) question(comm, &answer);
  return answer;
}

inline bool is_inter(MPI_Comm comm) noexcept { return ask(PMPI_Comm_test_inter, comm) != 0; }

inline int peers(MPI_Comm comm) noexcept {
  return ask(is_inter(comm) ? PMPI_Comm_remote_size : PMPI_Comm_size, comm);
}

inline bool is_root(int root, MPI_Comm comm) noexcept {
  return root == MPI_ROOT || (root == ask(PMPI_Comm_rank, comm) && !is_inter(comm));
}

// On an intercommunicator, the ranks of the root's group send nothing to the root.
inline bool is_beside_root(int root) noexcept { return root == MPI_ROOT || root == MPI_PROC_NULL; }

inline MpiOutcome bcast(MPI_Count count, MPI_Datatype type, int root, MPI_Comm comm) noexcept {
  return bytes(is_root(root, comm) ? count : 0, type);
}

inline MpiOutcome to_root(MPI_Count count, MPI_Datatype type, int root) noexcept {
  return bytes(is_beside_root(root) ? 0 : count, type);
}

inline MpiOutcome allgather(const void* buffer, Blocks sent, Blocks received,
                            MPI_Comm comm) noexcept {
  return buffer == MPI_IN_PLACE ? received.one(ask(PMPI_Comm_rank, comm)) : sent.one(0);
}

inline MpiOutcome gather(const void* buffer, Blocks sent, Blocks received, int root,
                         MPI_Comm comm) noexcept {
  return is_beside_root(root) ? MpiOutcome{0} : allgather(buffer, sent, received, comm);
}

inline MpiOutcome scatter(Blocks sent, int root, MPI_Comm comm) noexcept {
  return sent.first(is_root(root, comm) ? peers(comm) : 0);
}

inline MpiOutcome alltoall(const void* buffer, Blocks sent, Blocks received,
                           MPI_Comm comm) noexcept {
  return (buffer == MPI_IN_PLACE ? received : sent).first(peers(comm));
}

inline MpiOutcome to_group(Blocks sent, MPI_Comm comm) noexcept {
  return sent.first(ask(PMPI_Comm_size, comm));
}

// A grid has two blocks for each dimension, and at its edges nobody to take them.
inline MpiOutcome to_grid(Blocks sent, MPI_Comm comm) noexcept {
  long long sum = 0;
  for (int dimension = ask(PMPI_Cartdim_get, comm); dimension-- > 0;) {
    int before = MPI_PROC_NULL;
    int after = MPI_PROC_NULL;
    PMPI_Cart_shift(comm, dimension, 1, &before, &after);
    if (before != MPI_PROC_NULL) sum += sent.one(2 * dimension).bytes;
    if (after != MPI_PROC_NULL) sum += sent.one(2 * dimension + 1).bytes;
  }
  return {sum};
}

inline MpiOutcome to_neighbours(Blocks sent, MPI_Comm comm) noexcept {
  const int topology = ask(PMPI_Topo_test, comm);
  if (topology == MPI_CART) return to_grid(sent, comm);
  int targets = 0;
  int unused = 0;
  if (topology == MPI_GRAPH) {
    PMPI_Graph_neighbors_count(comm, ask(PMPI_Comm_rank, comm), &targets);
  } else if (topology == MPI_DIST_GRAPH) {
    PMPI_Dist_graph_neighbors_count(comm, &unused, &targets, &unused);
  }
  return sent.first(targets);
}

inline MpiOutcome keep(MPI_Request request, MpiOutcome sent) noexcept {
  persistent_sends().keep(request, sent.bytes);
  return nothing;
}

}  // namespace papiary::detail::mpi_rules
