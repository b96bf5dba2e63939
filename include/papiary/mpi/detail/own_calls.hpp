#pragma once

// Keeps papiary's own calls to MPI from getting rows of their own in cluster/mpi_regions.hpp.

#include <string_view>
#include <utility>

#include "papiary/detail/mpi_marker.hpp"

namespace papiary::detail {

struct MpiNesting {
  int depth = 0;  // The wrapped calls and `OwnMpiCalls` that the thread is inside.
  // The row for papiary's calls, until the first wrapper begins a visit to it.
  std::string_view own_row;
  MpiVisit own_visit;
};

inline MpiNesting& mpi_nesting() noexcept {
  return thread_wide<MpiNesting>("MPI nesting", any_heap);
}

// While an object of this class lives, this thread's MPI calls are papiary's. Together they are one
// visit to `row`, or without a `row` are not recorded. The outermost object decides.
class OwnMpiCalls {
 public:
  explicit OwnMpiCalls(std::string_view row = {}) noexcept {
    if (nesting_.depth++ == 0) nesting_.own_row = row;
  }
  ~OwnMpiCalls() {
    if (--nesting_.depth != 0) return;
    nesting_.own_row = {};
    std::exchange(nesting_.own_visit, {}).end({});
  }
  OwnMpiCalls(const OwnMpiCalls&) = delete;
  OwnMpiCalls& operator=(const OwnMpiCalls&) = delete;

 private:
  MpiNesting& nesting_ = mpi_nesting();
};

}  // namespace papiary::detail
