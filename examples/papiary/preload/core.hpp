#pragma once

// What the files of the preloaded core share. The core is in every process that the program starts,
// and its functions may run before its statics are initialised. So all its state is constinit.

#include <papiary/profile/report_contents.hpp>
#include <string>
#include <vector>

namespace command::core {

// In process.cpp, which decides whether this process is profiled and whether it reports.

// The first call starts the profiler, if this process may become the one that reports.
void start_once() noexcept;
bool is_launched_process() noexcept;

// Makes this process the one that reports. Returns false if it is not under `papiary run`.
bool claim_report() noexcept;

// Whether every rank of the job is sure to have the core, and so takes part in a collective call.
bool all_ranks_have_core();

// Lists a problem in the report, and says it on the job's first rank.
void complain(papiary::ProblemKind kind, const std::string& problem);

// Reports, as the process exits.
void finish() noexcept;

// The files of the program and of its libraries, apart from the core.
std::vector<std::string> loaded_files();

// In signal_calls.cpp. From this call on, papiary's handler for SIGTERM is hidden from the program.
void prepare_signal_calls() noexcept;

// In mpi_start.cpp.

// The definition that the core's own function of that name hides; null if there is none.
void* hidden_definition(const char* name) noexcept;

// The same, but it ends the program if there is none, as the loader would have.
void* required_definition(const char* name) noexcept;

// The library of wrappers, once MPI has started and has turned out to be theirs; else null.
void* wrappers() noexcept;

}  // namespace command::core
