#pragma once

/// @file
/// The options of PAPI as a whole, for `library::get` and `library::set`.

#include <papi.h>
#include <sys/time.h>

#include <chrono>
#include <string>

#include "papiary/papi/address_map.hpp"
#include "papiary/papi/library.hpp"
#include "papiary/papi/option.hpp"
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

// What the options below read and write through.
DebugLevel read_debug(const Site& site, const Library& library);
void write_debug(const Site& site, const Library& library, const DebugLevel& level);
std::chrono::nanoseconds read_interval(const Site& site, const Library& library);
void write_interval(const Site& site, const Library& library,
                    const std::chrono::nanoseconds& interval);
Itimer read_itimer(const Site& site, const Library& library);
void write_itimer(const Site& site, const Library& library, const Itimer& timer);
Version read_version(const Site& site, const Library& library);
int read_clock_rate(const Site& site, const Library& library);
int read_max_cpus(const Site& site, const Library& library);
HardwareInfo read_hardware(const Site& site, const Library& library);
AddressMap read_executable(const Site& site, const Library& library);
PreloadInfo read_preload(const Site& site, const Library& library);

}  // namespace detail

namespace opt {

/// What PAPI itself prints (PAPI_DEBUG).
inline constexpr OptionTag<OptionScope::library, DebugLevel, OptionAccess::read_write> debug{
    detail::read_debug, detail::write_debug, PAPI_DEBUG};

/// The length of a turn under `Multiplex::software`, which is the interval of `opt::itimer`
/// (PAPI_DEF_MPX_NS, PAPI_DEF_ITIMER_NS).
inline constexpr OptionTag<OptionScope::library, std::chrono::nanoseconds, OptionAccess::read_write>
    multiplex_interval{detail::read_interval, detail::write_interval, PAPI_DEF_ITIMER};

/// The timer behind software multiplexing and software overflow (PAPI_DEF_ITIMER).
inline constexpr OptionTag<OptionScope::library, Itimer, OptionAccess::read_write> itimer{
    detail::read_itimer, detail::write_itimer, PAPI_DEF_ITIMER};

/// The release of the PAPI library that the program runs with (PAPI_LIB_VERSION).
inline constexpr OptionTag<OptionScope::library, Version, OptionAccess::read> version{
    detail::read_version};

/// The CPU's highest clock rate in MHz, or 0 if PAPI cannot find it (PAPI_CLOCKRATE).
inline constexpr OptionTag<OptionScope::library, int, OptionAccess::read> clock_rate{
    detail::read_clock_rate};

/// The CPUs of one NUMA node (PAPI_MAX_CPUS); `HardwareInfo::cpus` has them all.
inline constexpr OptionTag<OptionScope::library, int, OptionAccess::read> max_cpus{
    detail::read_max_cpus};

/// The machine (PAPI_HWINFO).
inline constexpr OptionTag<OptionScope::library, HardwareInfo, OptionAccess::read> hardware{
    detail::read_hardware};

/// The program's own file and segments (PAPI_EXEINFO).
inline constexpr OptionTag<OptionScope::library, AddressMap, OptionAccess::read> executable{
    detail::read_executable};

/// The dynamic loader's variables (PAPI_PRELOAD).
inline constexpr OptionTag<OptionScope::library, PreloadInfo, OptionAccess::read> preload{
    detail::read_preload};

}  // namespace opt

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

template <>
inline std::string text_of(const Itimer& value) {
  return concat(
      {"every ", decimal(value.interval.count()), " ns of ", text_of(value.clock), " time"});
}

}  // namespace detail
}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/papi/library_options.ipp"
#endif
