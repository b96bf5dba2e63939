#pragma once

// The files in /sys that PAPI's components make their events of. Names here have no prefix.

#include <papi.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <initializer_list>
#include <string>
#include <string_view>

#include "papiary/papi/detail/names/spelling.hpp"
#include "papiary/papi/detail/runtime/files.hpp"

namespace papiary::detail {

// errno has the cause.
[[noreturn]] inline void fail_to_read(const Site& site, std::string_view path) {
  const bool denied = errno == EACCES;
  site.fail(denied ? PapiErrc::permission : PapiErrc::system,
            {"cannot read a number from ", path, ": ", std::strerror(errno),
             denied ? ". Run as root, or have the administrator make that file readable" : ""});
}

// From PAPI 7.1 on, powercap has no event for a file that the user may not read. Throws for such a
// file, since that is the cause to tell.
inline void require_permission(const Site& site, const std::string& path) {
  errno = 0;
  if (start_of_file(path).empty() && errno == EACCES) fail_to_read(site, path);
}

// The file in the first of the folders that has it, or else in the last.
inline std::string file_among(std::string_view parent, std::initializer_list<const char*> folders,
                              std::string_view file) {
  std::string path;
  for (const char* const folder : folders) {
    path = concat({parent, folder, file});
    if (access(path.c_str(), F_OK) == 0) break;
  }
  return path;
}

// As in "hwmon0:temp1_input".
inline std::string hwmon_file(std::string_view name) {
  const std::string chip = concat({"/sys/class/hwmon/", take_until(name, ":")});
  return file_among(chip, {"/device/", "/"}, name);
}

// As in "mlx5_0_1:port_rcv_errors". The "_ext" of "mlx5_0_1_ext:port_rcv_data" says 64 bits.
inline std::string infiniband_file(std::string_view name) {
  std::string_view port = take_until(name, ":");
  const bool wide = port.ends_with("_ext");
  if (wide) port.remove_suffix(4);
  const std::size_t number = port.rfind('_');
  const std::string folder = concat(
      {"/sys/class/infiniband/", port.substr(0, number), "/ports/", port.substr(number + 1)});
  return wide ? file_among(folder, {"/counters_ext/", "/hw_counters/", "/counters/"}, name)
              : concat({folder, "/counters/", name});
}

// The kernel numbers its zones as it finds them, and "psys", the whole platform, may come between
// two packages.
inline constexpr std::string_view powercap_zones = "/sys/class/powercap/intel-rapl:";

// As in "package-1\n"; empty past the last zone.
inline std::string name_of_powercap_zone(int zone) {
  return start_of_file(concat({powercap_zones, decimal(zone), "/name"}));
}

// The kernel's number for PAPI's ZONEn. From PAPI 7.1 on, n is the number of a package.
inline std::string powercap_zone(std::string_view n) {
  constexpr bool numbers_packages = PAPI_VERSION >= PAPI_VERSION_NUMBER(7, 1, 0, 0);
  for (int zone = 0; numbers_packages; ++zone) {
    const std::string text = name_of_powercap_zone(zone);
    if (text.empty()) break;
    std::string_view name = text;
    if (take_until(name, "-") == "package" && take_until(name, "-\n") == n) return decimal(zone);
  }
  return std::string{n};
}

// As in "ENERGY_UJ:ZONE0" or "ENERGY_UJ:ZONE0_SUBZONE1".
inline std::string powercap_folder(std::string_view name) {
  take_prefix(name, "ZONE");
  const std::string zone = powercap_zone(take_until(name, "_"));
  const bool is_subzone = !take_prefix(name, "ZONE").empty();
  return concat({powercap_zones, zone, is_subzone ? ":" : "", name, "/"});
}

// As in "POWER_LIMIT_A_UW:ZONE0".
inline std::string powercap_file(std::string_view name) {
  const std::string folder = powercap_folder(name);
  const std::string file = lower_case(take_until(name, ":"));
  for (const std::string_view limit : {"max_power_uw", "power_limit_uw", "time_window_us"}) {
    const std::size_t letter = limit.size() - 2;
    if (!file.starts_with(limit.substr(0, letter))) continue;
    return concat({folder, "constraint_", file[letter] == 'a' ? "0_" : "1_", limit});
  }
  return folder + file;
}

}  // namespace papiary::detail
