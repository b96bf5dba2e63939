#pragma once

/// @file
/// The CPUs and GPUs that PAPI's sysdetect component finds.

#include <map>
#include <source_location>
#include <string>
#include <vector>

#include "papiary/papi/error.hpp"
#include "papiary/printing.hpp"

namespace papiary {

/// A kind of device.
enum class DeviceKind {
  cpu,   ///< All CPUs of the node, as one device.
  cuda,  ///< An NVIDIA GPU.
  rocm,  ///< An AMD GPU.
};

/// One device.
struct Device {
  std::string name;                             ///< Its model.
  std::map<std::string, long long> attributes;  ///< By name, as in "sockets"; only known ones.
};

/// The devices of one kind.
struct DeviceGroup {
  DeviceKind kind{};            ///< Their kind.
  std::string vendor;           ///< Their maker.
  std::string status;           ///< In PAPI's words; if there are none, why.
  std::vector<Device> devices;  ///< In the order of their numbers.
};

/// A group for each kind of device, empty ones included. Throws `PapiError` if PAPI has no working
/// sysdetect component, as before PAPI 7.0.
[[nodiscard]] std::vector<DeviceGroup> devices(
    std::source_location where = std::source_location::current());

namespace detail {

template <>
inline std::string text_of(const DeviceKind& value) {
  using enum DeviceKind;
  return name_among(value, {{cpu, "cpu"}, {cuda, "cuda"}, {rocm, "rocm"}});
}

}  // namespace detail
}  // namespace papiary

#ifndef PAPIARY_COMPILED
#include "papiary/papi/devices.ipp"
#endif
