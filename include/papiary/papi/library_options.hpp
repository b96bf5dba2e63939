#pragma once

/// @file
/// The options of PAPI as a whole, for `library::get` and `library::set`.

#include <papi.h>
#include <sys/time.h>

#include <chrono>
#include <csignal>
#include <string>

#include "papiary/papi/address_map.hpp"
#include "papiary/papi/detail/runtime/signals.hpp"
#include "papiary/papi/library.hpp"
#include "papiary/papi/system_info.hpp"
#include "papiary/printing.hpp"

namespace papiary {

/// What PAPI itself prints about its errors: the value of `opt::debug`.
enum class DebugLevel {
  quiet = PAPI_QUIET,                  ///< Nothing.
  verbose = PAPI_VERB_ECONT,           ///< A line on stderr.
  verbose_and_stop = PAPI_VERB_ESTOP,  ///< The same; only a debug build of PAPI then exits.
};

/// The time that PAPI's timer goes by. It decides the signal: SIGALRM, SIGVTALRM or SIGPROF.
enum class ItimerClock {
  real = ITIMER_REAL,             ///< Wall time.
  user = ITIMER_VIRTUAL,          ///< The process's CPU time in its own code.
  user_and_kernel = ITIMER_PROF,  ///< All of its CPU time.
};

/// The timer behind software multiplexing and software overflow: the value of `opt::itimer`.
struct Itimer {
  ItimerClock clock = ItimerClock::user_and_kernel;  ///< The time that it goes by.
  std::chrono::nanoseconds interval{10'000'000};     ///< From 100 us up to, not including, 1 s.

  /// Equal when both members are.
  bool operator==(const Itimer&) const = default;
};

namespace detail {

template <>
inline std::string text_of(const DebugLevel& value) {
  using enum DebugLevel;
  return name_among(
      value, {{quiet, "quiet"}, {verbose, "verbose"}, {verbose_and_stop, "verbose_and_stop"}});
}

template <>
inline std::string text_of(const ItimerClock& value) {
  using enum ItimerClock;
  return name_among(value, {{real, "real"}, {user, "user"}, {user_and_kernel, "user_and_kernel"}});
}

template <int Constant>
int library_number(const Site& site, const Library& /*library*/) {
  const Call call{site};
  return call.check(PAPI_get_opt(Constant, nullptr), "PAPI_get_opt");
}

// PAPI's answer points into its own memory, so `Convert` copies it under the lock.
template <int Constant, auto Convert>
auto library_value(const Site& site, const Library& /*library*/) {
  const Call call{site};
  PAPI_option_t option{};
  call.check(PAPI_get_opt(Constant, &option), "PAPI_get_opt");
  return Convert(option);
}

inline DebugLevel debug_of(const PAPI_option_t& from) { return DebugLevel{from.debug.level}; }

inline std::chrono::nanoseconds interval_of(const PAPI_option_t& from) {
  return std::chrono::nanoseconds{from.itimer.ns};
}

inline Itimer itimer_of(const PAPI_option_t& from) {
  return {ItimerClock{from.itimer.itimer_num}, interval_of(from)};
}

inline HardwareInfo hardware_of(const PAPI_option_t& from) {
  return to_hardware_info(*from.hw_info);
}

inline AddressMap executable_of(const PAPI_option_t& from) {
  return to_address_map(from.exe_info->fullname, from.exe_info->address_info);
}

inline PreloadInfo preload_of(const PAPI_option_t& from) {
  return {from.preload.lib_preload_env, from.preload.lib_preload_sep, from.preload.lib_dir_env,
          from.preload.lib_dir_sep};
}

// It starts nothing, so that it also works with a library that papi.h does not match.
inline Version read_version(const Site& /*site*/, const Library& /*library*/) {
  const int packed = library_version();
  return {PAPI_VERSION_MAJOR(packed), PAPI_VERSION_MINOR(packed), PAPI_VERSION_REVISION(packed)};
}

inline void write_debug(const Site& site, const Library& /*library*/, const DebugLevel& level) {
  const Call call{site};
  call.check(PAPI_set_debug(static_cast<int>(level)), "PAPI_set_debug");
}

// PAPI checks neither value, and fails or is killed by the wrong signal at the next start. A
// shorter interval can leave the program no time between two signals.
inline void write_itimer(const Site& site, const Library& /*library*/, const Itimer& timer) {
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
  PAPI_option_t option{};
  option.itimer = {static_cast<int>(timer.clock), number, static_cast<int>(timer.interval.count()),
                   0};
  call.check(PAPI_set_opt(PAPI_DEF_ITIMER, &option), "PAPI_set_opt");
  // Multiplexing copies the timer when it is set up, so that has to be done again.
  process.multiplex_ready = false;
}

// Writing PAPI_DEF_MPX_NS crashes; the timer's interval is the same variable.
inline void write_interval(const Site& site, const Library& library,
                           const std::chrono::nanoseconds& interval) {
  const Call call{site};
  write_itimer(call, library, {ItimerClock{papi_timer(call).itimer_num}, interval});
}

}  // namespace detail

namespace opt {

/// What PAPI itself prints (PAPI_DEBUG).
inline constexpr OptionTag<OptionScope::library, DebugLevel, OptionAccess::read_write> debug{
    detail::library_value<PAPI_DEBUG, detail::debug_of>, detail::write_debug};

/// The length of a turn under `Multiplex::software`, which is the interval of `opt::itimer`
/// (PAPI_DEF_MPX_NS, PAPI_DEF_ITIMER_NS).
inline constexpr OptionTag<OptionScope::library, std::chrono::nanoseconds, OptionAccess::read_write>
    multiplex_interval{detail::library_value<PAPI_DEF_ITIMER_NS, detail::interval_of>,
                       detail::write_interval};

/// The timer behind software multiplexing and software overflow (PAPI_DEF_ITIMER).
inline constexpr OptionTag<OptionScope::library, Itimer, OptionAccess::read_write> itimer{
    detail::library_value<PAPI_DEF_ITIMER, detail::itimer_of>, detail::write_itimer};

/// The release of the PAPI library that the program runs with (PAPI_LIB_VERSION).
inline constexpr OptionTag<OptionScope::library, Version, OptionAccess::read> version{
    detail::read_version};

/// The CPU's highest clock rate in MHz, or 0 if PAPI cannot find it (PAPI_CLOCKRATE).
inline constexpr OptionTag<OptionScope::library, int, OptionAccess::read> clock_rate{
    detail::library_number<PAPI_CLOCKRATE>};

/// The CPUs of one NUMA node (PAPI_MAX_CPUS); `HardwareInfo::cpus` has them all.
inline constexpr OptionTag<OptionScope::library, int, OptionAccess::read> max_cpus{
    detail::library_number<PAPI_MAX_CPUS>};

/// The machine (PAPI_HWINFO).
inline constexpr OptionTag<OptionScope::library, HardwareInfo, OptionAccess::read> hardware{
    detail::library_value<PAPI_HWINFO, detail::hardware_of>};

/// The program's own file and segments (PAPI_EXEINFO).
inline constexpr OptionTag<OptionScope::library, AddressMap, OptionAccess::read> executable{
    detail::library_value<PAPI_EXEINFO, detail::executable_of>};

/// The dynamic loader's variables (PAPI_PRELOAD).
inline constexpr OptionTag<OptionScope::library, PreloadInfo, OptionAccess::read> preload{
    detail::library_value<PAPI_PRELOAD, detail::preload_of>};

}  // namespace opt
}  // namespace papiary
