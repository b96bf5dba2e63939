#pragma once

// The signals and the timer that overflow and software multiplexing take over.

#include <dlfcn.h>
#include <papi.h>
#include <pthread.h>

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

inline PAPI_itimer_option_t papi_timer(const Call& /*call*/) noexcept {
  PAPI_option_t option{};
  PAPI_get_opt(PAPI_DEF_ITIMER, &option);
  return option.itimer;
}

}  // namespace papiary::detail
