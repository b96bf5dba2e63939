#pragma once

/// @file
/// The events that PAPI lists. To be listed is not to open here: `probe` and `fit_events` try that.

#include <source_location>
#include <string>
#include <vector>

#include "papiary/papi/component.hpp"
#include "papiary/papi/event.hpp"

namespace papiary {

/// What PAPI says about an event.
struct EventInfo {
  std::string name;                ///< As PAPI lists it.
  std::string description;         ///< In words.
  std::string units;               ///< As in "nJ"; empty for a plain count.
  DataType data_type{};            ///< How its counts are to be read.
  EventScope scope{};              ///< Whom its counts belong to.
  bool instant = false;            ///< Whether a value is a reading at one moment.
  std::vector<std::string> terms;  ///< A preset's native events; none if this CPU lacks it.
  std::string derivation;          ///< How they combine, as in "DERIVED_ADD"; empty for one term.
  std::string formula;             ///< The same in postfix notation, where PAPI has it.
};

/// A unit mask or a modifier, to be written after an event's name and a colon.
struct QualifierInfo {
  std::string name;          ///< As in "ANY" or "cpu".
  std::string description;   ///< In words.
  bool takes_value = false;  ///< Whether it is written `name=value`.
};

/// Every preset that PAPI has a name for. Those with `terms` are defined for this CPU. Throws
/// `PapiError` if the CPU component is disabled.
std::vector<EventInfo> presets(std::source_location where = std::source_location::current());

/// The events that a component lists, without qualifiers. For a CPU that PAPI does not know, they
/// are the kernel's events that open. Throws `PapiError` if the component is disabled.
///
/// As any listing does, it makes PAPI renumber aliases such as `perf::PAGE-FAULTS`. papiary's sets
/// are not affected, but C code must look such codes up again.
std::vector<EventInfo> native_events(Component component,
                                     std::source_location where = std::source_location::current());

/// What PAPI says about one event. Throws `PapiError` as `Event` does.
EventInfo describe(Name name);

/// The qualifiers of a native event, also of one that cannot be counted without any. Throws
/// `PapiError` if there is no such event.
std::vector<QualifierInfo> qualifiers(Name name);

}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/papi/discovery.ipp"
#endif
