#pragma once

#include "papiary/cluster/profile_job.hpp"

#include <mpi.h>

#include <cstdlib>
#include <exception>
#include <optional>
#include <source_location>
#include <string>
#include <string_view>
#include <utility>

#include "papiary/cluster/detail/wrapped_call.hpp"
#include "papiary/cluster/reduce.hpp"
#include "papiary/mpi/check.hpp"
#include "papiary/mpi/detail/channel.hpp"
#include "papiary/mpi/detail/handler_loan.hpp"
#include "papiary/mpi/detail/own_calls.hpp"
#include "papiary/mpi/detail/refuse.hpp"
#include "papiary/papi/name.hpp"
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

  SigtermWatch::get().wait_while_dying();

  // A rank that has nothing to give still takes part in the reduction.
  Report report;
  warn_on_exception("this rank is missing from the report", [&] {
    if (run != nullptr) report = run->report();
  });
  if (run != nullptr) run->reporter = WholeRun::Reporter::nobody;
  // For partial reports alone: a rank may wait here for one that hangs.
  const WrappedCall waiting{"MPI_Finalize", MpiRole::waits};
  bool reduced = false;
  try {
    report = reduce(report, comm);
    reduced = true;
  } catch (const std::exception&) {
    if (rank == 0) warn_on_exception("the report is that of rank 0 alone", [&] { throw; });
  }
  int filed = rank == 0 && run != nullptr && run->destinations.write(report) && reduced ? 1 : 0;
  // A job may be killed while rank 0 writes, so the other ranks' partial reports stay until then.
  MPI_Bcast(&filed, 1, MPI_INT, 0, comm);
  if (run != nullptr) {
    warn_on_exception("no partial report was saved", [&] { run->save_if_partial(report); });
    run->stop_saving(filed != 0);
  }
  MPI_Comm_free(&comm);
  return MPI_SUCCESS;
}

inline JobRank place_in(MPI_Comm comm, std::source_location where) {
  JobRank place;
  check_mpi(MPI_Comm_rank(comm, &place.rank), "MPI_Comm_rank", where);
  check_mpi(MPI_Comm_size(comm, &place.size), "MPI_Comm_size", where);
  return place;
}

// A program that has started MPI through sessions has no world, but its launcher knows of one.
inline Author author_for(JobRank place, std::source_location where) {
  const JobRank world = mpi_running() ? place_in(MPI_COMM_WORLD, where) : rank_in_environment();
  return {world.rank, world.size != JobRank::unknown && place.size >= world.size};
}

// Collective. A memory controller has four counters, so a node's ranks cannot each open their own.
// The ranks that have rank 0's PAPI_EVENTS leave it to the first of them on each node.
inline bool another_rank_reads_for_node(MPI_Comm comm, std::source_location where) {
  const std::string_view events = Name{std::getenv("PAPI_EVENTS")}.text();
  // A hash needs no memory, for lack of which a rank could miss the split.
  const unsigned long long mine = events.empty() ? 0 : std::hash<std::string_view>{}(events);
  unsigned long long common = mine;
  Channel{comm, where}.broadcast_value(common, 0);
  // Splitting is slow on many ranks, and the default events are all the threads' own.
  if (common == 0) return false;
  const int order = mine == common ? 0 : 1;
  MPI_Comm node = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, order, MPI_INFO_NULL, &node),
            "MPI_Comm_split_type", where);
  int rank = 0;
  MPI_Comm_rank(node, &rank);
  MPI_Comm_free(&node);
  return mine == common && rank != 0;
}

// Rank 0's environment decides, since a launcher may pass the environment on to some ranks only.
inline void start_job(MPI_Comm comm, const ProfilerOptions& options, std::source_location where) {
  require_intracommunicator(comm, "profile_job", where);
  if (is_watched() || std::exchange(job().has_started, true)) return;
  const OwnMpiCalls own_calls;
  const JobRank place = place_in(comm, where);
  WholeRun* run = own_whole_run();
  Destinations destinations;
  struct {
    bool off = false;
    SaveOptions saves;
  } chosen;
  std::string stem;
  std::string run_id;
  if (place.rank == 0) {
    warn_on_exception("PAPIARY_REPORT is ignored", [&] {
      chosen.off = run == nullptr && Destinations::are_off();
      if (chosen.off) return;
      const Author author = author_for(place, where);
      if (run != nullptr) run->destinations.set_author(author);
      destinations = run != nullptr ? run->destinations : Destinations::from_environment(author);
      stem = destinations.stem();
      chosen.saves =
          run != nullptr ? run->save_options : SaveOptions::from_environment(destinations);
      run_id = new_run_id();
    });
  }
  const Channel channel{comm, where};
  channel.broadcast_value(chosen, 0);
  if (chosen.off) return;
  stem = channel.broadcast(stem, 0);
  run_id = channel.broadcast(run_id, 0);

  MPI_Comm own = MPI_COMM_NULL;
  check_mpi(MPI_Comm_dup(comm, &own), "MPI_Comm_dup", where);
  job().communicator = own;
  keep_this_module_loaded();
  check_mpi(call_when_freed(MPI_COMM_SELF, report_in_finalize, nullptr), where);
  const CountingScope scope{.leaves_node_events = another_rank_reads_for_node(own, where)};
  if (run == nullptr) run = &start_whole_run(Lock{}, {options, where, place.rank == 0, scope});
  run->destinations = std::move(destinations);
  run->reporter = WholeRun::Reporter::finalize;
  run->save_options = chosen.saves;
  run->start_saving(stem, {place, run_id});
}

}  // namespace detail

PAPIARY_DETAIL_INLINE void profile_job(MPI_Comm comm, const ProfilerOptions& options,
                                       std::source_location where) noexcept {
  detail::warn_on_exception("this rank is not profiled",
                            [&] { detail::start_job(comm, options, where); });
}

}  // namespace papiary
