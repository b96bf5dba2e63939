#pragma once

/// @file
/// The options of an `EventSet`.
///
/// A set copies the default domain and granularity when it gets its component, from its constructor
/// or its first event. Before that, `set` tries an option on the CPU's component. If that is
/// disabled, the trial waits for the set's first event.

#include <sys/types.h>

#include <concepts>
#include <iosfwd>
#include <optional>
#include <string>

#include "papiary/papi/option.hpp"
#include "papiary/papi/settings.hpp"

namespace papiary::detail {

// What the options below read and write through.
Domain read_domain(const Site& site, const Recipe& recipe);
void write_domain(const Site& site, Recipe& recipe, const Domain& domain);
Granularity read_granularity(const Site& site, const Recipe& recipe);
void write_granularity(const Site& site, Recipe& recipe, const Granularity& granularity);
bool read_inherit(const Site& site, const Recipe& recipe);
void write_inherit(const Site& site, Recipe& recipe, const bool& inherit);
bool read_all_threads(const Site& site, const Recipe& recipe);
void write_all_threads(const Site& site, Recipe& recipe, const bool& all);
Multiplex read_multiplexing(const Site& site, const Recipe& recipe);
void write_multiplexing(const Site& site, Recipe& recipe, const Multiplex& mode);
std::optional<pid_t> read_attach(const Site& site, const Recipe& recipe);
void write_attach(const Site& site, Recipe& recipe, const std::optional<pid_t>& task);
std::optional<unsigned> read_cpu(const Site& site, const Recipe& recipe);
void write_cpu(const Site& site, Recipe& recipe, const std::optional<unsigned>& cpu);
void write_data_range(const Site& site, Recipe& recipe, const AddressRange& range);
void write_instruction_range(const Site& site, Recipe& recipe, const AddressRange& range);

}  // namespace papiary::detail

namespace papiary::opt {

/// The privilege levels that are counted (PAPI_DOMAIN). The kernel needs root, or a
/// `perf_event_paranoid` of 1 or less.
inline constexpr OptionTag<OptionScope::event_set, Domain, OptionAccess::read_write> domain{
    detail::read_domain, detail::write_domain};

/// Whose events are counted (PAPI_GRANUL). `Granularity::system` counts all that runs on
/// `opt::cpu`, or else on the CPU where the set is started.
inline constexpr OptionTag<OptionScope::event_set, Granularity, OptionAccess::read_write>
    granularity{detail::read_granularity, detail::write_granularity};

/// Whether threads and processes that are started during a run are counted too (PAPI_INHERIT). A
/// read then takes a system call for each event.
inline constexpr OptionTag<OptionScope::event_set, bool, OptionAccess::read_write> inherit{
    detail::read_inherit, detail::write_inherit};

/// Whether every thread of the process is counted, and as with `opt::inherit` all that they start.
/// With `opt::attach`, the process is that one. Each event takes a descriptor for each thread. It
/// needs /proc. Each start opens the events anew, and a read takes a system call for each
/// descriptor.
inline constexpr OptionTag<OptionScope::event_set, bool, OptionAccess::read_write> all_threads{
    detail::read_all_threads, detail::write_all_threads};

/// How more events than counters take turns (PAPI_MULTIPLEX). A read throws
/// `PapiErrc::run_too_short` if an event may not have had its turn since the start or the last
/// reset, and with `Multiplex::kernel` `counters_lost` if an event stops getting turns. A reset
/// reopens the events, so that the next estimate depends only on what follows.
/// `Multiplex::software` needs hardware counters, on a CPU that PAPI knows.
inline constexpr OptionTag<OptionScope::event_set, Multiplex, OptionAccess::read_write> multiplex{
    detail::read_multiplexing, detail::write_multiplexing};

/// The thread to count in place of the caller (PAPI_ATTACH); a process's id is that of its main
/// thread. `std::nullopt` detaches.
inline constexpr OptionTag<OptionScope::event_set, std::optional<pid_t>, OptionAccess::read_write>
    attach{detail::read_attach, detail::write_attach};

/// Counts only on this CPU (PAPI_CPU_ATTACH): the caller while it runs there or, with
/// `Granularity::system`, everything.
inline constexpr OptionTag<OptionScope::event_set, std::optional<unsigned>,
                           OptionAccess::read_write>
    cpu{detail::read_cpu, detail::write_cpu};

/// Counts only accesses to these data (PAPI_DATA_ADDRESS). Linux's perf_event refuses it.
inline constexpr OptionTag<OptionScope::event_set, AddressRange, OptionAccess::write> data_range{
    nullptr, detail::write_data_range};

/// Counts only in this code (PAPI_INSTR_ADDRESS). Linux's perf_event refuses it.
inline constexpr OptionTag<OptionScope::event_set, AddressRange, OptionAccess::write>
    instruction_range{nullptr, detail::write_instruction_range};

}  // namespace papiary::opt

namespace papiary::detail {

// `std::optional` is not papiary's type, and other libraries print it too. Through this conversion,
// their `<<` is the better match and no call is ambiguous.
struct PrintedOptional {
  template <class Number>
    requires std::same_as<Number, pid_t> || std::same_as<Number, unsigned>
  PrintedOptional(const std::optional<Number>& value) : text{value ? decimal(*value) : "none"} {}

  std::string text;
};

}  // namespace papiary::detail

namespace papiary {

/// Prints the value of `opt::attach` or `opt::cpu`: a number, or "none". In a namespace that has a
/// `<<` of its own, add `using papiary::operator<<;`.
template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const detail::PrintedOptional& value) {
  return out << value.text.c_str();
}

}  // namespace papiary

// A `std::optional` does not lead the compiler into papiary's namespace.
using papiary::operator<<;  // NOLINT(misc-unused-using-decls,google-global-names-in-headers)

#ifndef PAPIARY_COMPILED
#include "papiary/papi/set_options.ipp"
#endif
