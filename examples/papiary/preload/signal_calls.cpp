// Keeps papiary's handler for SIGTERM before the program's, and out of the program's sight.

#include <dlfcn.h>

#include <csignal>
#include <papiary/profile/detail/running/sigterm.hpp>

#include "preload/core.hpp"

namespace {

using papiary::detail::SigtermWatch;

// These are looked up at the start, since a signal's handler may call them.
constinit decltype(&sigaction) next_sigaction = nullptr;
constinit decltype(&signal) next_signal = nullptr;
constinit decltype(&signal) next_strict_signal = nullptr;

sighandler_t set_handler(decltype(&signal) next, int number, sighandler_t handler) noexcept {
  struct sigaction before{};
  before.sa_handler = next(number, handler);
  if (number != SIGTERM) return before.sa_handler;
  before = SigtermWatch::get().as_host_knows(before);
  SigtermWatch::get().take_over();
  return before.sa_handler;
}

}  // namespace

void command::core::prepare_signal_calls() noexcept {
  if (next_sigaction != nullptr) return;
  next_signal = reinterpret_cast<decltype(&signal)>(dlsym(RTLD_NEXT, "signal"));
  next_strict_signal = reinterpret_cast<decltype(&signal)>(dlsym(RTLD_NEXT, "__sysv_signal"));
  next_sigaction = reinterpret_cast<decltype(&sigaction)>(dlsym(RTLD_NEXT, "sigaction"));
  SigtermWatch::get().set_action = next_sigaction;
}

// NOLINTBEGIN(readability-*,bugprone-reserved-identifier)
extern "C" {

int sigaction(int number, const struct sigaction* wanted, struct sigaction* before) noexcept {
  command::core::prepare_signal_calls();
  const int status = next_sigaction(number, wanted, before);
  if (number != SIGTERM || status != 0) return status;
  if (before != nullptr) *before = SigtermWatch::get().as_host_knows(*before);
  if (wanted != nullptr) SigtermWatch::get().take_over();
  return status;
}

sighandler_t signal(int number, sighandler_t handler) noexcept {
  command::core::prepare_signal_calls();
  return set_handler(next_signal, number, handler);
}

// What `signal` stands for in strict ISO C.
sighandler_t __sysv_signal(int number, sighandler_t handler) noexcept {
  command::core::prepare_signal_calls();
  return set_handler(next_strict_signal, number, handler);
}
}
// NOLINTEND(readability-*,bugprone-reserved-identifier)
