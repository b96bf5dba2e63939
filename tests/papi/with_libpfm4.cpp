// libpfm4 has its own copy of the kernel's declarations. Either header may come first.

#ifdef PAPIARY_FIRST
#include <papiary/papi.hpp>
#endif
#include <perfmon/pfmlib_perf_event.h>

#include <papiary/papi.hpp>

int encode(const char* name) {
  perf_event_attr event{};
  pfm_perf_encode_arg_t argument{};
  argument.attr = &event;
  return pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT, &argument);
}
