#pragma once

// What the files of the preloaded core share. The core is in every process that the program starts,
// and its functions may run before its statics are initialised. So all its state is constinit.

#include <cerrno>
#include <string>

#include "link/requests.hpp"

// Exports the function `own` under one of MPI's names. The name has a version that is not the
// default, so a program's calls arrive here, and `dlsym` finds only what it would find without the
// command.
#define EXPORT_AS(own, name) __asm__(".symver " #own ", " #name "@PAPIARY");

namespace command::core {

// Restores errno at its end, so that the program sees no change.
class KeptErrno {
 public:
  KeptErrno() = default;
  KeptErrno(const KeptErrno&) = delete;
  KeptErrno& operator=(const KeptErrno&) = delete;
  ~KeptErrno() { errno = error_; }

 private:
  int error_ = errno;
};

// In recorder.cpp.

// The name of the watcher's socket; empty if the process is not under `papiary run`.
const char* watcher() noexcept;

// Starts to record, unless the process does so already. Returns whether the watcher knows it.
bool attach() noexcept;

// Begins the row of MPI_Init, and has the calling thread's time in MPI be the process's. Null if
// the process records nothing.
Mark* enter_mpi_start() noexcept;

// Lists a problem in the report, unless the message is empty.
void complain(papiary::ProblemKind kind, const std::string& message);

// Has the watcher take the figures as they are now. Returns whether it has answered.
bool settle() noexcept;

// In definitions.cpp.

// The definition that the core's own function of that name hides; null if there is none.
void* hidden_definition(const char* name) noexcept;

// As `hidden_definition`, but it ends the program if there is none, as the loader would have.
void* required_definition(const char* name) noexcept;

// The definition in that library or those that it needs. Null unless the library is loaded already.
void* definition_in(const std::string& library, const char* name) noexcept;

std::string file_of(const void* address);

// A program may test a weak reference to learn whether its MPI has a call. Where the loader has
// bound one to the core, and nothing else defines the call, this makes it null again.
void clear_weak_references() noexcept;

// In mpi_forwarders.cpp, which a build without MPI lacks.

// Sends all later calls through the library of wrappers. Returns the calls that go elsewhere first.
[[gnu::weak]] NoteDiverted route_calls_through(void* wrappers);

[[gnu::weak]] bool knows_large_count_calls() noexcept;

}  // namespace command::core
