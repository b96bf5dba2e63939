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
  zeroed,    // PAPI_start zeroes the sums, so no read follows the start.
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
  int only_in = 0;  // A row for one release of PAPI, as its PAPI_VER_CURRENT, comes first.

  // If not empty, why an event of a whole run is right only if the stop is the run's one read.
  std::string_view single_read{};
};

// ROCm's raw counters and their `_sum`s are named after a block of the GPU. Of its derived metrics,
// only the few that are listed here add up.
inline constexpr KindRule rocm_ratios = {Kind::whole_run,
                                         "_avr: _max: _min: _PERCENT: _UTIL: _READ_LATENCY:"};
inline constexpr KindRule rocm_sums = {
    Kind::sum,
    ":CPC_ :CPF_ :GL2C_ :GRBM_ :SPI_ :SQ_ :SQC_ :TA_ :TCA_ :TCC_ :TCP_ :TD_ :FETCH_SIZE: "
    ":FetchSize: :WRITE_SIZE: :WriteSize: :Wavefronts: :TOTAL_ :MfmaFlops"};

// clang-format off
inline constexpr ComponentTraits component_table[] = {
    {"perf_event",        EventScope::thread,  Reading::exact,    Kind::sum},
    {"perf_event_uncore", EventScope::node,    Reading::relative, Kind::sum},
    {"appio",             EventScope::thread,  Reading::relative, Kind::sum,
     {Kind::whole_run, "_SIZE: :OPEN_FDS:"}},
    {"topdown",           EventScope::thread,  Reading::zeroed,   Kind::whole_run, {}, {}, 0,
     "the first read ends the run"},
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
    {"cuda",              EventScope::process, Reading::zeroed,   Kind::whole_run, {}, {},
     PAPI_VERSION_NUMBER(7, 2, 0, 0),
     "PAPI 7.2 keeps the GPU's last record between reads, and so repeats earlier counts"},
    {"cuda",              EventScope::process, Reading::zeroed,   Kind::whole_run,
     {Kind::whole_run, ".per_ .pct .peak_"}, {Kind::sum, ".sum: :stat=sum: :event:"}, 0,
     "PAPI works out a mean, an extreme or a rate between its reads, so each read changes it"},
    {"rocm",              EventScope::process, Reading::relative, Kind::whole_run,
     rocm_ratios, rocm_sums},
    {"rocp_sdk",          EventScope::process, Reading::relative, Kind::whole_run,
     rocm_ratios, rocm_sums},
    {"intel_gpu",         EventScope::process, Reading::relative, Kind::whole_run,
     {Kind::sum, ".GpuTime: .GpuCoreClocks:"}},
    {"gaudi2",            EventScope::process, Reading::relative, Kind::sum},
};

inline constexpr ComponentTraits any_other_component =
    {"",                  EventScope::node,    Reading::relative, Kind::sum};

// The components that give a GPU to one set at a time, and how PAPI_start says that it is taken.
struct TakenGpu {
  std::string_view component;
  int status;  // PAPI_OK if PAPI says nothing, and moves all the GPUs to the new set.
  PapiErrc cause;
  std::string_view reason;
};

inline constexpr std::string_view gpu_is_profiled =
    "the GPU is being profiled already, by another thread's set or by another tool in this "
    "process. End that first";

inline constexpr TakenGpu taken_gpu_table[] = {
    {"cuda",     PAPI_ECNFLCT, PapiErrc::is_running, gpu_is_profiled},
    {"cuda",     PAPI_EMISC,   PapiErrc::miscellaneous,
     "CUPTI does not profile the GPU, and PAPI does not say why. Another tool, such as Nsight or "
     "DCGM, may be profiling it, or the driver may keep its counters for administrators"},
    {"rocm",     PAPI_ECNFLCT, PapiErrc::is_running, gpu_is_profiled},
    {"rocm",     PAPI_EINVAL,  PapiErrc::invalid_argument,
     "PAPI refuses the set, as it does if another thread's set or another tool in this process is "
     "profiling the GPU"},
    {"rocp_sdk", PAPI_OK,      PapiErrc::is_running,
     "rocp_sdk runs one set in a process, and a second would take over the first"},
};
// clang-format on

// Null unless the status means that.
inline const TakenGpu* taken_gpu(std::string_view component, int status) noexcept {
  for (const TakenGpu& row : taken_gpu_table) {
    if (row.component == component && row.status == status) return &row;
  }
  return nullptr;
}

inline const ComponentTraits& traits_of(std::string_view component,
                                        int papi = PAPI_VER_CURRENT) noexcept {
  for (const ComponentTraits& traits : component_table) {
    if (traits.name == component && (traits.only_in == 0 || traits.only_in == papi)) return traits;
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

// Why an event of that kind cannot be read while it runs; empty if it can.
inline std::string_view why_single_read(const ComponentTraits& traits, Kind kind) noexcept {
  return kind == Kind::whole_run ? traits.single_read : "";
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
