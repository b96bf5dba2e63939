#pragma once

#include "papiary/papi/library_options.hpp"

#include <csignal>

#include "papiary/papi/detail/runtime/address_maps.hpp"
#include "papiary/papi/detail/runtime/signals.hpp"

namespace papiary::detail {

inline HardwareInfo to_hardware_info(const PAPI_hw_info_t& from) {
  HardwareInfo info{.vendor = from.vendor_string,
                    .model = from.model_string,
                    .cpuid_family = from.cpuid_family,
                    .cpuid_model = from.cpuid_model,
                    .cpuid_stepping = from.cpuid_stepping,
                    .cpus = from.totalcpus,
                    .threads_per_core = from.threads,
                    .cores_per_socket = from.cores,
                    .sockets = from.sockets,
                    .numa_nodes = from.nnodes,
                    .min_mhz = from.cpu_min_mhz,
                    .max_mhz = from.cpu_max_mhz,
                    .virtualized = from.virtualized != 0,
                    .hypervisor = from.virtualized != 0 ? from.virtual_vendor_string : "",
                    .caches = {},
                    .tlbs = {}};
  const auto kind = [](int type) { return static_cast<CacheKind>(PAPI_MH_CACHE_TYPE(type)); };
  int level = 0;
  for (const PAPI_mh_level_t& units : from.mem_hierarchy.level) {
    if (++level > from.mem_hierarchy.levels) break;
    for (const PAPI_mh_cache_info_t& cache : units.cache) {
      if (kind(cache.type) == CacheKind{}) continue;
      info.caches.push_back(
          {level, kind(cache.type), cache.size, cache.line_size, cache.associativity});
    }
    for (const PAPI_mh_tlb_info_t& tlb : units.tlb) {
      if (kind(tlb.type) == CacheKind{}) continue;
      info.tlbs.push_back(
          {level, kind(tlb.type), tlb.num_entries, tlb.page_size, tlb.associativity});
    }
  }
  return info;
}

inline int library_number(const Call& call, int constant) {
  return call.check(PAPI_get_opt(constant, nullptr), "PAPI_get_opt");
}

// The answer may point into PAPI's own memory, so it is good only while `call` holds the lock.
inline PAPI_option_t library_value(const Call& call, int constant) {
  PAPI_option_t option{};
  call.check(PAPI_get_opt(constant, &option), "PAPI_get_opt");
  return option;
}

PAPIARY_DETAIL_INLINE int read_clock_rate(const Site& site, const Library& /*library*/) {
  return library_number(Call{site}, PAPI_CLOCKRATE);
}

PAPIARY_DETAIL_INLINE int read_max_cpus(const Site& site, const Library& /*library*/) {
  return library_number(Call{site}, PAPI_MAX_CPUS);
}

PAPIARY_DETAIL_INLINE DebugLevel read_debug(const Site& site, const Library& /*library*/) {
  return DebugLevel{library_value(Call{site}, PAPI_DEBUG).debug.level};
}

PAPIARY_DETAIL_INLINE std::chrono::nanoseconds read_interval(const Site& site,
                                                             const Library& /*library*/) {
  return std::chrono::nanoseconds{library_value(Call{site}, PAPI_DEF_ITIMER_NS).itimer.ns};
}

PAPIARY_DETAIL_INLINE Itimer read_itimer(const Site& site, const Library& /*library*/) {
  const PAPI_itimer_option_t timer = library_value(Call{site}, PAPI_DEF_ITIMER).itimer;
  return {ItimerClock{timer.itimer_num}, std::chrono::nanoseconds{timer.ns}};
}

PAPIARY_DETAIL_INLINE HardwareInfo read_hardware(const Site& site, const Library& /*library*/) {
  const Call call{site};
  return to_hardware_info(*library_value(call, PAPI_HWINFO).hw_info);
}

PAPIARY_DETAIL_INLINE AddressMap read_executable(const Site& site, const Library& /*library*/) {
  const Call call{site};
  const PAPI_exe_info_t& program = *library_value(call, PAPI_EXEINFO).exe_info;
  return to_address_map(program.fullname, program.address_info);
}

PAPIARY_DETAIL_INLINE PreloadInfo read_preload(const Site& site, const Library& /*library*/) {
  const PAPI_preload_info_t names = library_value(Call{site}, PAPI_PRELOAD).preload;
  return {names.lib_preload_env, names.lib_preload_sep, names.lib_dir_env, names.lib_dir_sep};
}

// Does not start PAPI, and so also works with a library that papi.h does not match.
PAPIARY_DETAIL_INLINE Version read_version(const Site& /*site*/, const Library& /*library*/) {
  const int packed = library_version();
  return {PAPI_VERSION_MAJOR(packed), PAPI_VERSION_MINOR(packed), PAPI_VERSION_REVISION(packed)};
}

PAPIARY_DETAIL_INLINE void write_debug(const Site& site, const Library& /*library*/,
                                       const DebugLevel& level) {
  const Call call{site};
  call.check(PAPI_set_debug(static_cast<int>(level)), "PAPI_set_debug");
}

// PAPI checks neither value, and fails or is killed by the wrong signal at the next start. A
// shorter interval can leave the program no time between two signals.
PAPIARY_DETAIL_INLINE void write_itimer(const Site& site, const Library& /*library*/,
                                        const Itimer& timer) {
  const Call call{site};
  if (timer.interval < std::chrono::microseconds{100} ||
      timer.interval >= std::chrono::seconds{1}) {
    call.fail(PapiErrc::invalid_argument, {"the interval is ", timer.interval.count(),
                                           " ns; it must be at least 100 us and less than 1 s"});
  }
  const int number = timer.clock == ItimerClock::real              ? SIGALRM
                     : timer.clock == ItimerClock::user            ? SIGVTALRM
                     : timer.clock == ItimerClock::user_and_kernel ? SIGPROF
                                                                   : 0;
  if (number == 0) call.fail(PapiErrc::invalid_argument, {"that is no ItimerClock"});
  require_free_timer(call);
  const auto interval = static_cast<int>(timer.interval.count());
  call.check(set_papi_timer(call, {static_cast<int>(timer.clock), number, interval, 0}),
             "PAPI_set_opt");
}

// Writing PAPI_DEF_MPX_NS crashes; the timer's interval is the same variable.
PAPIARY_DETAIL_INLINE void write_interval(const Site& site, const Library& library,
                                          const std::chrono::nanoseconds& interval) {
  const Call call{site};
  write_itimer(call, library, {ItimerClock{papi_timer(call).itimer_num}, interval});
}

}  // namespace papiary::detail
