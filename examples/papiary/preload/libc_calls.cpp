// The functions of the C library that the core must see.

#include <dlfcn.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string_view>

#include "elf_file.hpp"
#include "launch.hpp"
#include "preload/core.hpp"

namespace {

using namespace command;

template <class Function>
Function* next(Function& /*own*/, const char* name) noexcept {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

[[noreturn]] void exit_at_once(int status) noexcept {
  for (;;) syscall(SYS_exit_group, status);
}

volatile std::sig_atomic_t exit_status = 0;

// A wrapper such as `env` may become a program that the core cannot follow it into.
void check_successor(const char* program, char* const* environment) noexcept {
  if (!core::is_launched_process() || !check_preloading(found_on_path(program))) return;
  const auto has = [&](std::string_view text) {
    bool found = false;
    for (char* const* entry = environment; entry != nullptr && *entry != nullptr; ++entry)
      found = found || std::string_view{*entry}.find(text) != text.npos;
    return found;
  };
  if (has(std::string{variable::launch} + '=') && has("libpapiary_core")) return;
  std::fprintf(stderr,
               "papiary: %s is started without LD_PRELOAD or %s, so it runs without a profile\n",
               program, variable::launch);
}

// A child of vfork may call these, and must not take the loader's lock.
decltype(&execve) next_execve = nullptr;
decltype(&execvp) next_execvp = nullptr;

[[gnu::constructor]] void find_exec() noexcept {
  next_execve = next(execve, "execve");
  next_execvp = next(execvp, "execvp");
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

// A library such as OpenBLAS starts its threads in a constructor that runs before the core's.
int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*work)(void*),
                   void* argument) noexcept {
  core::start_once();
  return next(pthread_create, "pthread_create")(thread, attributes, work, argument);
}

// Shells end in this way. So may a signal's handler, where a report can wait for a lock for ever.
void _exit(int status) {
  if (core::is_launched_process()) {
    exit_status = status;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGALRM);
    std::signal(SIGALRM, [](int /*number*/) { exit_at_once(exit_status); });
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    alarm(5);
    core::finish();
  }
  exit_at_once(status);
}

int execve(const char* path, char* const* arguments, char* const* environment) noexcept {
  if (next_execve == nullptr) find_exec();
  check_successor(path, environment);
  return next_execve(path, arguments, environment);
}

int execvp(const char* name, char* const* arguments) noexcept {
  if (next_execvp == nullptr) find_exec();
  check_successor(name, environ);
  return next_execvp(name, arguments);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
