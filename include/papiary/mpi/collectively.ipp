#pragma once

#include "papiary/mpi/collectively.hpp"

#include <exception>
#include <span>

#include "papiary/mpi/detail/agreement.hpp"
#include "papiary/mpi/detail/hang_watch.hpp"
#include "papiary/mpi/detail/listed_type.hpp"

namespace papiary::detail {

PAPIARY_DETAIL_INLINE Step::Step(MPI_Comm comm, std::span<const ListedType> listed,
                                 std::source_location where)
    : comm_{comm}, listed_{listed}, where_{where} {
  require_intracommunicator(comm, "collectively", where);
}

PAPIARY_DETAIL_INLINE void Step::succeed() const {
  Agreement{collectively_row, comm_, listed_, where_}.succeed();
}

PAPIARY_DETAIL_INLINE void Step::fail() const {
  const std::exception_ptr thrown = caught_exception();
  [[maybe_unused]] const auto watch = watch_for_hang(thrown);
  Agreement{collectively_row, comm_, listed_, where_}.fail(thrown);
}

}  // namespace papiary::detail
