#pragma once

#include "papiary/mpi/abort_job.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstdlib>

#include "papiary/detail/abort_hook.hpp"
#include "papiary/mpi/detail/hang_limit.hpp"
#include "papiary/mpi/detail/known_rank.hpp"
#include "papiary/mpi/detail/last_words.hpp"
#include "papiary/mpi/detail/refuse.hpp"
#include "papiary/mpi/detail/runtime.hpp"

namespace papiary {

PAPIARY_DETAIL_INLINE void abort_job(const std::exception_ptr& error) noexcept {
  const int rank = detail::world_rank();
  detail::print_last_words(rank, error, error ? nullptr : "the job was ended without an exception");
  detail::save_before_abort("saved in abort_job");

  // The error's own code will not do as the status: only its low byte survives, and may be 0.
  if (rank >= 0) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  std::_Exit(EXIT_FAILURE);  // MPI_Abort sometimes returns in MPICH 5.
}

PAPIARY_DETAIL_INLINE std::terminate_handler abort_job_on_terminate() noexcept {
  return std::set_terminate([] { abort_job(); });
}

PAPIARY_DETAIL_INLINE void abort_job_on_hang(std::chrono::duration<double> limit,
                                             std::source_location where) {
  constexpr detail::Seconds decades{1e9};  // Much more would overflow the clock.
  const bool positive = limit.count() > 0;
  if (!positive)
    detail::refuse(MPI_ERR_ARG, {"abort_job_on_hang: the limit is not positive"}, where);
  detail::hang_limit().set_by_program(std::min(limit, decades));
  detail::known_rank();  // The thread that fails may be one that cannot ask MPI.
}

}  // namespace papiary
