#pragma once

/// @file
/// What PAPI knows about itself and about the machine.

#include <papi.h>

#include <compare>
#include <string>
#include <vector>

#include "papiary/printing.hpp"

namespace papiary {

/// A release of PAPI: the value of `opt::version`.
struct Version {
  int major = 0;     ///< The 7 of 7.2.0.
  int minor = 0;     ///< The 2.
  int revision = 0;  ///< The 0.

  /// Ordered as releases are.
  auto operator<=>(const Version&) const = default;
};

/// What a cache holds.
enum class CacheKind {
  instruction = PAPI_MH_TYPE_INST,  ///< Code.
  data = PAPI_MH_TYPE_DATA,         ///< Data.
  unified = PAPI_MH_TYPE_UNIFIED,   ///< Both.
  vector = PAPI_MH_TYPE_VECTOR,     ///< Vector data.
  trace = PAPI_MH_TYPE_TRACE,       ///< Decoded instructions.
};

/// One cache of the CPU.
struct CacheInfo {
  int level = 0;          ///< From 1.
  CacheKind kind{};       ///< What it holds.
  int bytes = 0;          ///< Its size.
  int line_bytes = 0;     ///< The size of a line.
  int associativity = 0;  ///< Its ways.
};

/// One translation look-aside buffer of the CPU.
struct TlbInfo {
  int level = 0;          ///< From 1.
  CacheKind kind{};       ///< Which addresses it translates.
  int entries = 0;        ///< Its size.
  int page_bytes = 0;     ///< The size of the pages that it maps.
  int associativity = 0;  ///< Its ways.
};

/// The machine: the value of `opt::hardware`. What PAPI could not find out is 0 or empty.
struct HardwareInfo {
  std::string vendor;             ///< As in "AuthenticAMD".
  std::string model;              ///< As in "AMD EPYC".
  int cpuid_family = 0;           ///< The CPU's family number.
  int cpuid_model = 0;            ///< Its model number.
  int cpuid_stepping = 0;         ///< Its stepping.
  int cpus = 0;                   ///< Hardware threads in all.
  int threads_per_core = 0;       ///< Hardware threads of one core.
  int cores_per_socket = 0;       ///< Cores of one socket.
  int sockets = 0;                ///< Sockets.
  int numa_nodes = 0;             ///< NUMA nodes.
  int min_mhz = 0;                ///< The lowest clock rate.
  int max_mhz = 0;                ///< The highest.
  bool virtualized = false;       ///< Whether it is a virtual machine.
  std::string hypervisor;         ///< If so, its maker.
  std::vector<CacheInfo> caches;  ///< By level.
  std::vector<TlbInfo> tlbs;      ///< By level.
};

/// How the dynamic loader is told about libraries: the value of `opt::preload`.
struct PreloadInfo {
  std::string preload_variable;  ///< As in "LD_PRELOAD".
  char preload_separator = 0;    ///< What separates its entries.
  std::string path_variable;     ///< As in "LD_LIBRARY_PATH".
  char path_separator = 0;       ///< What separates its entries.
};

namespace detail {

template <>
inline std::string text_of(const CacheKind& value) {
  using enum CacheKind;
  return name_among(value, {{instruction, "instruction"},
                            {data, "data"},
                            {unified, "unified"},
                            {vector, "vector"},
                            {trace, "trace"}});
}

template <>
inline std::string text_of(const Version& value) {
  return concat({decimal(value.major), ".", decimal(value.minor), ".", decimal(value.revision)});
}

template <>
inline std::string text_of(const CacheInfo& value) {
  return concat({"L", decimal(value.level), " ", text_of(value.kind),
                 " cache: ", decimal(value.bytes), " bytes, lines of ", decimal(value.line_bytes),
                 ", ", decimal(value.associativity), " ways"});
}

template <>
inline std::string text_of(const TlbInfo& value) {
  return concat({"L", decimal(value.level), " ", text_of(value.kind),
                 " TLB: ", decimal(value.entries), " entries, pages of ", decimal(value.page_bytes),
                 ", ", decimal(value.associativity), " ways"});
}

template <>
inline std::string text_of(const HardwareInfo& value) {
  return concat({value.model, " (", value.vendor, "); CPUs: ", decimal(value.cpus), ", sockets: ",
                 decimal(value.sockets), ", NUMA nodes: ", decimal(value.numa_nodes)});
}

template <>
inline std::string text_of(const PreloadInfo& value) {
  return concat({value.preload_variable, ", ", value.path_variable});
}

}  // namespace detail
}  // namespace papiary
