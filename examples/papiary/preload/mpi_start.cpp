// Sees MPI start and abort, and loads the wrappers if they were built for that MPI. Two MPIs in one
// process would crash, so the core itself links none.

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <papiary/annotate.hpp>
#include <papiary/detail/abort_hook.hpp>
#include <papiary/profile/detail/running/messages.hpp>

#include "elf_file.hpp"
#include "preload/core.hpp"

namespace command::core {
namespace {

using papiary::ProblemKind;
using papiary::detail::concat;

// A region of work, since as an MPI call the start would pass for slow communication.
constexpr const char* start_row = "(starting MPI)";

constinit std::atomic<void*> loaded_wrappers{nullptr};

std::string file_of(const void* address) {
  Dl_info found{};
  return dladdr(address, &found) != 0 ? found.dli_fname : "";
}

// In that library or those that it needs. Null unless the library is loaded already.
void* definition_in(const std::string& library, const char* name) {
  void* const handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  if (handle == nullptr) return nullptr;
  void* const definition = dlsym(handle, name);
  dlclose(handle);
  return definition;
}

// Returns why the wrappers cannot be used; empty if they are loaded.
std::string load_wrappers() {
  const std::string core = file_of(&loaded_wrappers);
  const std::string path = core.substr(0, core.rfind('/')) + "/libpapiary_wrappers.so";
  const std::vector<std::string> needed = needed_libraries(path.c_str());
  if (needed.empty()) return "this papiary was built without MPI";
  const void* const programs = hidden_definition("PMPI_Init");
  if (programs == nullptr) return "the program's MPI has no profiling interface";
  const auto is_programs = [&](const std::string& soname) {
    return definition_in(soname, "PMPI_Init") == programs;
  };
  if (std::ranges::none_of(needed, is_programs)) {
    std::string own;
    for (const std::string& soname : needed) {
      if (soname.find("mpi") != soname.npos) papiary::detail::add_to_list(own, " and ", soname);
    }
    return concat({"the program uses ", file_of(programs), " and this papiary was built for ", own,
                   ". Build papiary with the program's MPI"});
  }
  loaded_wrappers = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  return loaded_wrappers != nullptr ? "" : dlerror();
}

void profile_job() {
  if (const std::string obstacle = load_wrappers(); !obstacle.empty()) {
    complain(ProblemKind::mpi_time,
             concat({"the time in MPI is missing, and each rank reports by itself, because ",
                     obstacle}));
  } else if (!all_ranks_have_core()) {
    complain(ProblemKind::other,
             "each rank reports by itself, because ranks on other machines may not be profiled. "
             "Put `papiary run` after the launcher, before the program");
  } else {
    reinterpret_cast<void (*)()>(dlsym(loaded_wrappers, "papiary_profile_world"))();
  }
}

// MPI_Init may call PMPI_Init, which then finds the report claimed.
template <class... Argument>
int start_mpi(const char* name, Argument... argument) {
  const bool claimed = claim_report();
  if (claimed) papiary::begin_region(start_row);
  const int status = reinterpret_cast<int (*)(Argument...)>(required_definition(name))(argument...);
  if (claimed && status == 0)
    papiary::detail::warn_on_exception("the job is not profiled", profile_job);
  if (claimed) papiary::end_region(start_row);
  return status;
}

// MPICH's launcher kills the ranks of an aborted job with no SIGTERM. The communicator is a pointer
// or an int, depending on the MPI, and fits a register.
int abort_mpi(const char* name, void* comm, int status) {
  papiary::detail::save_before_abort("saved in MPI_Abort");
  return reinterpret_cast<int (*)(void*, int)>(required_definition(name))(comm, status);
}

}  // namespace

// An interpreter such as Python loads MPI for one module alone, where RTLD_NEXT does not look.
void* hidden_definition(const char* name) noexcept {
  void* definition = dlsym(RTLD_NEXT, name);
  if (definition != nullptr) return definition;
  papiary::detail::warn_on_exception(name, [&] {
    for (const std::string& file : loaded_files()) {
      if (definition == nullptr) definition = definition_in(file, name);
    }
  });
  return definition;
}

void* required_definition(const char* name) noexcept {
  if (void* const definition = hidden_definition(name)) return definition;
  std::fprintf(stderr, "papiary: the program calls %s, which none of its libraries has\n", name);
  std::exit(127);
}

void* wrappers() noexcept { return loaded_wrappers.load(std::memory_order_acquire); }

}  // namespace command::core

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

using command::core::abort_mpi;
using command::core::start_mpi;

int MPI_Init(int* count, char*** words) { return start_mpi("MPI_Init", count, words); }
int PMPI_Init(int* count, char*** words) { return start_mpi("PMPI_Init", count, words); }

int MPI_Init_thread(int* count, char*** words, int wanted, int* given) {
  return start_mpi("MPI_Init_thread", count, words, wanted, given);
}
int PMPI_Init_thread(int* count, char*** words, int wanted, int* given) {
  return start_mpi("PMPI_Init_thread", count, words, wanted, given);
}

int MPI_Abort(void* comm, int status) { return abort_mpi("MPI_Abort", comm, status); }
int PMPI_Abort(void* comm, int status) { return abort_mpi("PMPI_Abort", comm, status); }
}
// NOLINTEND(readability-identifier-naming)
