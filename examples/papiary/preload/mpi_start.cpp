// Sees MPI start and abort, and loads the wrappers if they were built for that MPI. Two MPIs in one
// process would crash, so the core itself links none.

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <papiary/annotate.hpp>
#include <papiary/detail/abort_hook.hpp>

#include "preload/core.hpp"
#include "preload/job.hpp"

namespace command::core {
namespace {

// Empty if the wrappers are for the very MPI that the program has.
std::string obstacle_to_wrappers(const std::vector<std::string>& needed) {
  if (needed.empty() || route_calls_through == nullptr) return "this papiary was built without MPI";
  const void* const programs = hidden_definition("PMPI_Init");
  if (programs == nullptr) return "the program's MPI has no profiling interface";
  std::string own;
  for (const std::string& soname : needed) {
    if (definition_in(soname, "PMPI_Init") == programs) return {};
    if (soname.find("mpi") != soname.npos) add_to_list(own, " and ", soname);
  }
  return concat({"the program uses ", file_of(programs), " and this papiary was built for ", own,
                 ". Build papiary with the program's MPI"});
}

void record_job(const StartMpi::Answer& told) {
  const auto lack_mpi_time = [](std::string_view why) {
    complain(papiary::ProblemKind::mpi_time, concat({"the time in MPI is missing, ", why}));
  };
  std::string obstacle = obstacle_to_wrappers(told.wrappers_need);
  void* const wrappers =
      obstacle.empty() ? dlopen(told.wrappers.c_str(), RTLD_NOW | RTLD_LOCAL) : nullptr;
  if (wrappers == nullptr) {
    if (obstacle.empty()) obstacle = dlerror();
    return lack_mpi_time("and each rank reports by itself, because " + obstacle);
  }
  if (!knows_large_count_calls() && hidden_definition("PMPI_Send_c") != nullptr) {
    lack_mpi_time(
        "because the program's MPI has large-count calls, which the MPI that this papiary was "
        "built for lacks. Build papiary with the program's MPI");
  }
  if (const NoteDiverted diverted = route_calls_through(wrappers); !diverted.calls.empty())
    ask(watcher(), diverted);
  reinterpret_cast<decltype(&papiary_join_job)>(dlsym(wrappers, "papiary_join_job"))(watcher(),
                                                                                     settle);
}

// Empty unless the process is a rank to report on. MPI_Init may call PMPI_Init, which comes second.
std::optional<StartMpi::Answer> before_start() noexcept {
  static constinit std::atomic<bool> has_started{false};
  if (has_started.exchange(true)) return std::nullopt;
  const KeptErrno kept;
  clear_weak_references();
  std::optional<StartMpi::Answer> told = attach() ? ask(watcher(), StartMpi{}) : std::nullopt;
  return told && told->is_rank ? told : std::nullopt;
}

template <class... Argument>
int start_mpi(const char* name, Argument... argument) {
  const std::optional<StartMpi::Answer> told = before_start();
  const papiary::Region starting = RegionAccess::of(told ? enter_mpi_start() : nullptr);
  const int status = reinterpret_cast<int (*)(Argument...)>(required_definition(name))(argument...);
  if (!told) return status;
  const KeptErrno kept;
  try {
    if (status == 0) record_job(*told);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the others name this rank.
  }
  ask(watcher(), MpiStarted{});
  return status;
}

// Saves a partial report first, since MPICH's launcher kills the ranks of an aborted job with their
// watchers. The communicator is a pointer or an int, depending on the MPI, and fits a register.
int abort_mpi(const char* name, void* comm, int status) {
  save_before_abort("saved in MPI_Abort");
  return reinterpret_cast<int (*)(void*, int)>(required_definition(name))(comm, status);
}

}  // namespace
}  // namespace command::core

#define DEFINE_WITH(prefix)                                                               \
  int own_##prefix##_Init(int* count, char*** words) {                                    \
    return command::core::start_mpi(#prefix "_Init", count, words);                       \
  }                                                                                       \
  int own_##prefix##_Init_thread(int* count, char*** words, int wanted, int* given) {     \
    return command::core::start_mpi(#prefix "_Init_thread", count, words, wanted, given); \
  }                                                                                       \
  int own_##prefix##_Abort(void* comm, int status) {                                      \
    return command::core::abort_mpi(#prefix "_Abort", comm, status);                      \
  }                                                                                       \
  EXPORT_AS(own_##prefix##_Init, prefix##_Init)                                           \
  EXPORT_AS(own_##prefix##_Init_thread, prefix##_Init_thread)                             \
  EXPORT_AS(own_##prefix##_Abort, prefix##_Abort)

extern "C" {
DEFINE_WITH(MPI)
DEFINE_WITH(PMPI)
}
