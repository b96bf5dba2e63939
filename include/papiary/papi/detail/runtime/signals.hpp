#pragma once

// The signals and the timer that overflow and software multiplexing take over.

#include <dlfcn.h>
#include <papi.h>
#include <pthread.h>
#include <sys/time.h>

#include <csignal>

#include "papiary/papi/detail/runtime/components.hpp"

namespace papiary::detail {

inline bool is_in_papi(const void* address) noexcept {
  Dl_info found;
  Dl_info papi;
  // A fully static program has no objects to tell apart.
  return dladdr(&component_at(cpu_component), &papi) == 0 ||
         (dladdr(address, &found) != 0 && found.dli_fbase == papi.dli_fbase);
}

// PAPI would replace the application's handler and never put it back.
inline void require_free_signal(const Site& site, int number) {
  struct sigaction action{};
  sigaction(number, nullptr, &action);
  if (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN &&
      !is_in_papi(reinterpret_cast<const void*>(action.sa_handler))) {
    site.fail(PapiErrc::conflict,
              {"PAPI needs the signal ", number, ", for which the application has a handler"});
  }
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  if (sigismember(&blocked, number) == 1) {
    site.fail(PapiErrc::conflict, {"PAPI needs the signal ", number, ", which this thread blocks"});
  }
}

inline PAPI_itimer_option_t papi_timer(const Lock& /*held*/) noexcept {
  PAPI_option_t option{};
  PAPI_get_opt(PAPI_DEF_ITIMER, &option);
  return option.itimer;
}

inline int set_papi_timer(const Lock& /*held*/, PAPI_itimer_option_t timer) noexcept {
  process().owed_timer = {};
  // Multiplexing copies the timer when it is set up, so that has to be done again.
  process().multiplex_ready = false;
  PAPI_option_t option{};
  option.itimer = timer;
  return PAPI_set_opt(PAPI_DEF_ITIMER, &option);
}

// Puts back the timer that a `ScopedOption` has changed. While a set uses the timer that has to
// wait: PAPI would stop another timer than it has started.
inline void restore_owed_timer(const Lock& held) noexcept {
  if (process().owed_timer.ns == 0 || papi_has_ended()) return;
  const PAPI_itimer_option_t timer = papi_timer(held);
  itimerval left{};
  struct sigaction action{};
  syscall(SYS_getitimer, timer.itimer_num, &left);
  sigaction(timer.itimer_sig, nullptr, &action);
  const bool ticks = left.it_interval.tv_sec != 0 || left.it_interval.tv_usec != 0;
  if (ticks && is_in_papi(reinterpret_cast<const void*>(action.sa_handler))) return;
  set_papi_timer(held, process().owed_timer);
}

}  // namespace papiary::detail
