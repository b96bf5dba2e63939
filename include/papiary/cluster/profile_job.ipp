#pragma once

#include "papiary/cluster/profile_job.hpp"

#include <exception>
#include <optional>
#include <utility>

#include "papiary/cluster/reduce.hpp"
#include "papiary/mpi/check.hpp"
#include "papiary/mpi/detail/agreement.hpp"
#include "papiary/mpi/detail/handler_loan.hpp"
#include "papiary/mpi/detail/own_calls.hpp"
#include "papiary/profile/detail/running/whole_run.hpp"

namespace papiary {
namespace detail {

struct Job {
  bool has_started = false;
  // papiary's own duplicate of the job's communicator, from profile_job to MPI_Finalize.
  std::optional<MPI_Comm> communicator;
};

inline Job& job() noexcept { return process_wide<Job>("job", this_papi); }

// MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while all of MPI still works.
inline int report_in_finalize(MPI_Comm /*self*/, int /*key*/, void* /*value*/,
                              void* /*extra*/) noexcept {
  WholeRun* const run = own_whole_run();
  std::optional<MPI_Comm>& kept = job().communicator;
  if (!kept) return MPI_SUCCESS;
  MPI_Comm& comm = *kept;
  int rank = 0;
  MPI_Comm_rank(comm, &rank);

  // A rank that has nothing to give still takes part in the reduction.
  Report report;
  survive("this rank is missing from the report", [&] {
    if (run != nullptr) report = run->report();
  });
  if (run != nullptr) run->reporter = WholeRun::Reporter::nobody;
  try {
    report = reduce(report, comm);
  } catch (const std::exception&) {
    if (rank == 0) survive("the report is that of rank 0 alone", [&] { throw; });
  }
  if (rank == 0 && run != nullptr)
    survive("there is no report", [&] { run->destinations().write(report); });
  MPI_Comm_free(&comm);
  return MPI_SUCCESS;
}

// Rank 0's environment decides, since a launcher may pass the environment on to some ranks only.
inline void start_job(MPI_Comm comm, const ProfilerOptions& options, std::source_location where) {
  require_intracommunicator(comm, "profile_job", where);
  if (std::exchange(job().has_started, true)) return;
  const OwnMpiCalls own_calls;
  int rank = 0;
  check_mpi(MPI_Comm_rank(comm, &rank), "MPI_Comm_rank", where);
  WholeRun* run = own_whole_run();
  Destinations destinations;
  if (rank == 0 && run == nullptr) {
    survive("PAPIARY_REPORT is ignored", [&] { destinations = Destinations::from_environment(); });
  }
  int off = destinations.off() ? 1 : 0;
  check_mpi(MPI_Bcast(&off, 1, MPI_INT, 0, comm), "MPI_Bcast", where);
  if (off != 0) return;

  MPI_Comm own = MPI_COMM_NULL;
  int key = 0;
  check_mpi(MPI_Comm_dup(comm, &own), "MPI_Comm_dup", where);
  job().communicator = own;
  keep_this_module_loaded();
  check_mpi(MPI_Comm_create_keyval(copy_nothing<MPI_Comm>, report_in_finalize, &key, nullptr),
            where);
  check_mpi(MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr), where);
  MPI_Comm_free_keyval(&key);
  if (run == nullptr)
    run = &start_whole_run(Lock{}, std::move(destinations), options, rank == 0, where);
  run->reporter = WholeRun::Reporter::finalize;
}

}  // namespace detail

PAPIARY_DETAIL_INLINE void profile_job(MPI_Comm comm, const ProfilerOptions& options,
                                       std::source_location where) noexcept {
  detail::survive("this rank is not profiled", [&] { detail::start_job(comm, options, where); });
}

}  // namespace papiary
