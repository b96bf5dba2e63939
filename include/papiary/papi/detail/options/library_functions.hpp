#pragma once

// The functions that the tags of library_options.hpp point to. The .ipp file beside it defines
// them.

#include <chrono>

#include "papiary/papi/address_map.hpp"
#include "papiary/papi/option.hpp"
#include "papiary/papi/system_info.hpp"

namespace papiary {
enum class DebugLevel;
struct Itimer;
}  // namespace papiary

namespace papiary::detail {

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

}  // namespace papiary::detail
