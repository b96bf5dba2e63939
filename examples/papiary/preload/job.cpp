// Joins the reports of a job's ranks through MPI, so that their watchers need no shared folder.

#include "preload/job.hpp"

#include <mpi.h>

#include <cstdio>
#include <papiary/cluster/detail/wrapped_call.hpp>
#include <papiary/cluster/reduce.hpp>
#include <papiary/mpi/check.hpp>
#include <papiary/mpi/detail/channel.hpp>
#include <papiary/mpi/detail/handler_loan.hpp>
#include <papiary/profile/detail/report/values.hpp>
#include <papiary/profile/detail/running/messages.hpp>

#include "link/requests.hpp"

namespace command {
namespace {

struct Job {
  const char* watcher;
  bool (*settle)() noexcept;
  MPI_Comm comm;  // papiary's own.
  int rank;
  pid_t process = getpid();
};

// A rank that has nothing to give still takes part in the reduction.
papiary::Report in_place_of_own_report() {
  return make_report(
      {.problems = {
           own_problem(papiary::ProblemKind::regions,
                       "the figures of this rank are missing, since its watcher did not answer")}});
}

void report(Job& job) {
  std::optional<ReportData> own = job.settle() ? ask(job.watcher, GetReport{}) : std::nullopt;
  const bool answers = own.has_value();
  papiary::Report all = answers ? make_report(std::move(*own)) : in_place_of_own_report();
  // A rank may wait here for one that hangs. Its partial report then shows this call, which no
  // whole report has.
  const WrappedCall waiting{"MPI_Finalize", MpiRole::waits};
  bool is_reduced = false;
  try {
    all = papiary::reduce(all, job.comm);
    is_reduced = true;
  } catch (const std::exception&) {
    if (job.rank == 0) warn_on_exception("the report is that of rank 0 alone", [] { throw; });
  }
  // Rank 0 may be killed once any rank has left MPI_Finalize, so all wait for its files.
  int is_filed = 0;
  if (job.rank == 0) {
    std::fflush(stdout);  // The table is not to cut one of the program's lines in two.
    const Nanoseconds to_write = answers ? 60 * second : usual_patience;
    const std::optional<bool> filed = ask(job.watcher, WriteReport{data_of(all)}, to_write);
    if (!filed) tell_user({"the report may be missing, since rank 0's watcher did not answer"});
    is_filed = filed.value_or(false) && is_reduced ? 1 : 0;
  }
  MPI_Bcast(&is_filed, 1, MPI_INT, 0, job.comm);
  MPI_Comm_free(&job.comm);
  ask(job.watcher, Finalize{is_filed != 0, std::string{fact_of(data_of(all), fact::partial)}},
      answers ? usual_patience : 0);
}

// MPI_Finalize deletes the attributes of MPI_COMM_SELF first, while all of MPI still works.
int report_in_finalize(MPI_Comm /*self*/, int /*key*/, void* value, void* /*extra*/) noexcept {
  Job& job = *static_cast<Job*>(value);
  if (job.process == getpid()) warn_on_exception("there is no report", [&] { report(job); });
  return MPI_SUCCESS;
}

// Unlike MPI_Comm_dup, this does not match a collective call of a rank that has no recorder.
MPI_Comm copy_of_world() {
  constexpr int tag = 0x7061;
  MPI_Group all = MPI_GROUP_NULL;
  MPI_Comm copy = MPI_COMM_NULL;
  papiary::check_mpi(MPI_Comm_group(MPI_COMM_WORLD, &all), "MPI_Comm_group");
  papiary::check_mpi(MPI_Comm_create_group(MPI_COMM_WORLD, all, tag, &copy),
                     "MPI_Comm_create_group");
  MPI_Group_free(&all);
  return copy;
}

void join(const char* watcher, bool (*settle)() noexcept) {
  const OwnMpiCalls own_calls;
  const Channel world{MPI_COMM_WORLD, {}};
  MPI_Comm parent = MPI_COMM_NULL;
  MPI_Comm_get_parent(&parent);
  const Join joining{
      {world.rank(), world.size()}, parent != MPI_COMM_NULL, local_rank_in_environment()};
  // If the watcher does not answer, the other ranks still wait for this one.
  const std::optional<JobSetup> own = ask(watcher, joining).value_or(JobSetup{});
  if (!own) return;
  static Job job{watcher, settle, copy_of_world(), joining.world.rank};
  const std::string of_rank_0 = Channel{job.comm, {}}.broadcast(pack(*own), 0);
  papiary::check_mpi(call_when_freed(MPI_COMM_SELF, report_in_finalize, &job));
  ask(watcher, Joined{unpack<JobSetup>(of_rank_0)});
}

}  // namespace
}  // namespace command

void papiary_join_job(const char* watcher, bool (*settle)() noexcept) noexcept {
  papiary::detail::warn_on_exception("the job is not profiled",
                                     [&] { command::join(watcher, settle); });
}
