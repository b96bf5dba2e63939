#pragma once

// What differs between PAPI's components, none of which PAPI tells. Sets and profilers both go by
// this table. docs/components.md says which rows were run, and which were read in PAPI's source.

#include <papi.h>

#include <string>
#include <string_view>

#include "papiary/papi/detail/names/event_record.hpp"
#include "papiary/papi/detail/names/spelling.hpp"
#include "papiary/papi/detail/runtime/components.hpp"

namespace papiary::detail {

// How a component's sums are to be read.
enum class Reading {
  exact,     // PAPI_start zeroes the sums, and PAPI_read is right as it is.
  relative,  // The sums count from a point that PAPI_start chooses, so a read follows the start.
  absolute,  // The sums count on from one run to the next.
  wrapping,  // As `relative`, and needs at least one read for each wrap of a counter.
  once,      // The first read ends the run.
};

// Events of another kind than their component's: those whose name, with a ':' after it, holds one
// of the words in `marks`.
struct KindRule {
  Kind kind{};
  std::string_view marks{};
};

struct ComponentTraits {
  std::string_view name;
  EventScope scope;
  Reading reading;
  Kind kind;
  KindRule except{};
  KindRule or_else{};
};

// clang-format off
inline constexpr ComponentTraits component_table[] = {
    {"perf_event",        EventScope::thread,  Reading::exact,    Kind::sum},
    {"perf_event_uncore", EventScope::node,    Reading::relative, Kind::sum},
    {"appio",             EventScope::thread,  Reading::relative, Kind::sum,
     {Kind::whole_run, "_SIZE: :OPEN_FDS:"}},
    {"topdown",           EventScope::thread,  Reading::once,     Kind::whole_run},
    {"sde",               EventScope::process, Reading::absolute, Kind::unstated},
    {"io",                EventScope::process, Reading::absolute, Kind::sum},
    {"net",               EventScope::node,    Reading::absolute, Kind::sum},
    {"infiniband",        EventScope::node,    Reading::absolute, Kind::sum},
    {"rapl",              EventScope::node,    Reading::wrapping, Kind::level,
     {Kind::sum, "_ENERGY"}},
    {"powercap",          EventScope::node,    Reading::wrapping, Kind::level,
     {Kind::sum, ":ENERGY_UJ:"}},
    {"libmsr",            EventScope::node,    Reading::relative, Kind::level,
     {Kind::sum, ":PKG_ENERGY:"}},
    {"coretemp",          EventScope::node,    Reading::relative, Kind::level},
    {"coretemp_freebsd",  EventScope::node,    Reading::relative, Kind::level},
    {"host_micpower",     EventScope::node,    Reading::relative, Kind::level},
    {"micpower",          EventScope::node,    Reading::relative, Kind::level},
    {"powercap_ppc",      EventScope::node,    Reading::relative, Kind::level},
    {"sensors_ppc",       EventScope::node,    Reading::relative, Kind::level,
     {Kind::sum, ":accumulator:"}},
    {"lmsensors",         EventScope::node,    Reading::absolute, Kind::level,
     {Kind::sum, ".energy"}},
    {"nvml",              EventScope::node,    Reading::absolute, Kind::level,
     {Kind::sum, ":total_energy_consumption: _ecc_errors:"}},
    {"rocm_smi",          EventScope::node,    Reading::absolute, Kind::level,
     {Kind::sum, ":energy_count: :ecc_count_ :pci_replay_counter:"}},
    {"amd_smi",           EventScope::node,    Reading::absolute, Kind::level,
     {Kind::sum, ":energy_consumed: :energy_socket correctable: _deferred: _acc: _tx_link= "
                 ":pci_replay_counter: :pcie_replay_ :pcie_nak_ _recovery_count:"}},
    {"cuda",              EventScope::process, Reading::relative, Kind::whole_run,
     {Kind::whole_run, ".per_ .pct .peak_"}, {Kind::sum, ".sum: :stat=sum: :event:"}},
    {"rocm",              EventScope::process, Reading::relative, Kind::sum},
    {"rocp_sdk",          EventScope::process, Reading::relative, Kind::sum},
    {"intel_gpu",         EventScope::process, Reading::relative, Kind::sum},
    {"gaudi2",            EventScope::process, Reading::relative, Kind::sum},
};

inline constexpr ComponentTraits any_other_component =
    {"",                  EventScope::node,    Reading::relative, Kind::sum};
// clang-format on

inline const ComponentTraits& traits_of(std::string_view component) noexcept {
  for (const ComponentTraits& traits : component_table) {
    if (traits.name == component) return traits;
  }
  return any_other_component;
}

inline const ComponentTraits& traits_of(int component) noexcept {
  return traits_of(component_at(component).name);
}

inline Kind kind_of(const ComponentTraits& traits, std::string_view event) {
  const std::string name = concat({event, ":"});
  for (const KindRule& rule : {traits.except, traits.or_else}) {
    for (std::string_view marks = rule.marks; !marks.empty();) {
      if (name.find(take_until(marks, " ")) != std::string::npos) return rule.kind;
    }
  }
  return traits.kind;
}

// The record has its name and its component.
inline void fill_traits(EventRecord& record, const PAPI_event_info_t& info) {
  const ComponentTraits& traits = traits_of(record.component);
  const bool stated_level =
      info.value_type == PAPI_VALUETYPE_ABSOLUTE || info.timescope == PAPI_TIMESCOPE_POINT;
  record.scope = traits.scope;
  // A GPU's preset is of the kind of the native events behind it.
  const char* const native = record.name.starts_with("PAPI_") ? info.name[0] : record.name.c_str();
  record.kind = stated_level ? Kind::level : kind_of(traits, native);
  record.type = is_sde(record.component)                ? DataType::unstated
                : info.data_type == PAPI_DATATYPE_FP64  ? DataType::floating_point
                : info.data_type == PAPI_DATATYPE_INT64 ? DataType::signed_integer
                                                        : DataType::unsigned_integer;
}

// PAPI gives none for several of these, and whole units for coretemp's thousandths.
inline std::string_view units_of(std::string_view name, std::string_view stated) noexcept {
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  if (is_kernel_clock(name)) return "ns";
  if (has("::RAPL_ENERGY_")) return "2^-32 J";
  if (name.starts_with("infiniband:::") && name.ends_with("_data")) return "4 B";
  if (name.starts_with("powercap:::")) {
    return has("_UJ:") ? "uJ" : has("_UW:") ? "uW" : has("TIME_WINDOW") ? "us" : stated;
  }
  if (name.starts_with("coretemp:::")) {
    return stated == "degrees C" ? "millidegrees C" : stated == "V" ? "mV" : stated;
  }
  return stated;
}

}  // namespace papiary::detail
