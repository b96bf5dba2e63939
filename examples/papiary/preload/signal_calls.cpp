// Keeps papiary's handler for SIGTERM before the program's, and out of the program's sight.

#include <dlfcn.h>

#include <csignal>
#include <papiary/profile/detail/running/sigterm.hpp>

#include "preload/core.hpp"

namespace {

using papiary::detail::SigtermWatch;

constinit decltype(&sigaction) next_sigaction = nullptr;
constinit decltype(&signal) next_signal = nullptr;
constinit decltype(&signal) next_strict_signal = nullptr;

// Null until the core starts. A library's constructor, such as UCX's, may set handlers before that,
// and the first `SigtermWatch::get()` would start the core in the middle of such a call.
constinit SigtermWatch* watch = nullptr;

void find_next_definitions() noexcept {
  if (next_sigaction != nullptr) return;
  next_signal = reinterpret_cast<decltype(&signal)>(dlsym(RTLD_NEXT, "signal"));
  next_strict_signal = reinterpret_cast<decltype(&signal)>(dlsym(RTLD_NEXT, "__sysv_signal"));
  next_sigaction = reinterpret_cast<decltype(&sigaction)>(dlsym(RTLD_NEXT, "sigaction"));
}

bool is_watched(int number) noexcept { return number == SIGTERM && watch != nullptr; }

sighandler_t set_handler(decltype(&signal) next, int number, sighandler_t handler) noexcept {
  struct sigaction before{};
  before.sa_handler = next(number, handler);
  if (!is_watched(number)) return before.sa_handler;
  before = watch->as_host_knows(before);
  watch->take_over();
  return before.sa_handler;
}

}  // namespace

void command::core::prepare_signal_calls() noexcept {
  find_next_definitions();  // Now, since a signal's handler may make the first call.
  SigtermWatch::get().set_action = next_sigaction;
  watch = &SigtermWatch::get();
}

// NOLINTBEGIN(readability-*,bugprone-reserved-identifier)
extern "C" {

int sigaction(int number, const struct sigaction* wanted, struct sigaction* before) noexcept {
  find_next_definitions();
  const int status = next_sigaction(number, wanted, before);
  if (!is_watched(number) || status != 0) return status;
  if (before != nullptr) *before = watch->as_host_knows(*before);
  if (wanted != nullptr) watch->take_over();
  return status;
}

sighandler_t signal(int number, sighandler_t handler) noexcept {
  find_next_definitions();
  return set_handler(next_signal, number, handler);
}

// What `signal` stands for in strict ISO C.
sighandler_t __sysv_signal(int number, sighandler_t handler) noexcept {
  find_next_definitions();
  return set_handler(next_strict_signal, number, handler);
}
}
// NOLINTEND(readability-*,bugprone-reserved-identifier)
