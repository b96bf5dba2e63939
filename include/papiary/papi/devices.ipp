#pragma once

#include "papiary/papi/devices.hpp"

#include <papi.h>

#include "papiary/papi/detail/runtime/components.hpp"

namespace papiary {
namespace detail {

#if PAPI_VERSION_MAJOR(PAPI_VERSION) < 7

inline std::vector<DeviceGroup> read_devices(const Call& call) {
  call.fail(PapiErrc::no_component,
            {"PAPI 6.0 cannot list devices: its sysdetect component came with PAPI 7.0. "
             "opt::hardware describes the CPUs"});
}

#else

static_assert(DeviceKind{PAPI_DEV_TYPE_ID__CPU} == DeviceKind::cpu &&
              DeviceKind{PAPI_DEV_TYPE_ID__CUDA} == DeviceKind::cuda &&
              DeviceKind{PAPI_DEV_TYPE_ID__ROCM} == DeviceKind::rocm);

struct DeviceAttribute {
  DeviceKind kind;
  PAPI_dev_attr_e constant;
  const char* name;
};

// clang-format off
inline constexpr DeviceAttribute device_attributes[] = {
    {DeviceKind::cpu,  PAPI_DEV_ATTR__CPU_UINT_SOCKET_COUNT,    "sockets"},
    {DeviceKind::cpu,  PAPI_DEV_ATTR__CPU_UINT_NUMA_COUNT,      "numa_nodes"},
    {DeviceKind::cpu,  PAPI_DEV_ATTR__CPU_UINT_CORE_COUNT,      "cores_per_socket"},
    {DeviceKind::cpu,  PAPI_DEV_ATTR__CPU_UINT_THREAD_COUNT,    "threads"},
    {DeviceKind::cpu,  PAPI_DEV_ATTR__CPU_UINT_FAMILY,          "family"},
    {DeviceKind::cpu,  PAPI_DEV_ATTR__CPU_UINT_MODEL,           "model"},
    {DeviceKind::cpu,  PAPI_DEV_ATTR__CPU_UINT_STEPPING,        "stepping"},
    {DeviceKind::cpu,  PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE,  "l1i_cache_bytes"},
    {DeviceKind::cpu,  PAPI_DEV_ATTR__CPU_UINT_L1D_CACHE_SIZE,  "l1d_cache_bytes"},
    {DeviceKind::cpu,  PAPI_DEV_ATTR__CPU_UINT_L2U_CACHE_SIZE,  "l2_cache_bytes"},
    {DeviceKind::cpu,  PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_SIZE,  "l3_cache_bytes"},
    {DeviceKind::cuda, PAPI_DEV_ATTR__CUDA_UINT_SM_COUNT,       "multiprocessors"},
    {DeviceKind::cuda, PAPI_DEV_ATTR__CUDA_UINT_WARP_SIZE,      "warp_size"},
    {DeviceKind::cuda, PAPI_DEV_ATTR__CUDA_UINT_THR_PER_BLK,    "threads_per_block"},
    {DeviceKind::cuda, PAPI_DEV_ATTR__CUDA_UINT_SHM_PER_BLK,    "shared_bytes_per_block"},
    {DeviceKind::cuda, PAPI_DEV_ATTR__CUDA_UINT_COMP_CAP_MAJOR, "capability_major"},
    {DeviceKind::cuda, PAPI_DEV_ATTR__CUDA_UINT_COMP_CAP_MINOR, "capability_minor"},
    {DeviceKind::rocm, PAPI_DEV_ATTR__ROCM_UINT_CU_COUNT,       "compute_units"},
    {DeviceKind::rocm, PAPI_DEV_ATTR__ROCM_UINT_WAVEFRONT_SIZE, "wavefront_size"},
    {DeviceKind::rocm, PAPI_DEV_ATTR__ROCM_UINT_WORKGROUP_SIZE, "workgroup_size"},
    {DeviceKind::rocm, PAPI_DEV_ATTR__ROCM_UINT_SHM_PER_WG,     "shared_bytes_per_workgroup"},
    {DeviceKind::rocm, PAPI_DEV_ATTR__ROCM_UINT_COMP_CAP_MAJOR, "capability_major"},
    {DeviceKind::rocm, PAPI_DEV_ATTR__ROCM_UINT_COMP_CAP_MINOR, "capability_minor"},
};
// clang-format on

inline Device read_device(void* group, DeviceKind kind, int number) {
  const char* name = "";
  PAPI_get_dev_attr(group, number,
                    kind == DeviceKind::cpu    ? PAPI_DEV_ATTR__CPU_CHAR_NAME
                    : kind == DeviceKind::cuda ? PAPI_DEV_ATTR__CUDA_CHAR_DEVICE_NAME
                                               : PAPI_DEV_ATTR__ROCM_CHAR_DEVICE_NAME,
                    static_cast<void*>(&name));
  Device device{name, {}};
  for (const DeviceAttribute& attribute : device_attributes) {
    int value = -1;  // What sysdetect gives for one that it could not find out.
    if (attribute.kind == kind) PAPI_get_dev_attr(group, number, attribute.constant, &value);
    if (value >= 0) device.attributes[attribute.name] = value;
  }
  return device;
}

template <class T>
T group_attribute(const Call& call, void* group, PAPI_dev_type_attr_e constant) {
  T value{};
  call.check(PAPI_get_dev_type_attr(group, constant, static_cast<void*>(&value)),
             "PAPI_get_dev_type_attr");
  return value;
}

inline std::vector<DeviceGroup> read_devices(const Call& call) {
  // Without the component PAPI fails an assertion.
  require_enabled(call, find_component(call, "sysdetect"), "the list of devices");
  std::vector<DeviceGroup> groups;
  void* handle = nullptr;
  PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__FIRST, &handle);
  while (PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, &handle) == PAPI_OK) {
    DeviceGroup& group = groups.emplace_back();
    group.kind = DeviceKind{group_attribute<int>(call, handle, PAPI_DEV_TYPE_ATTR__INT_PAPI_ID)};
    group.vendor = group_attribute<const char*>(call, handle, PAPI_DEV_TYPE_ATTR__CHAR_NAME);
    group.status = group_attribute<const char*>(call, handle, PAPI_DEV_TYPE_ATTR__CHAR_STATUS);
    const int count = group_attribute<int>(call, handle, PAPI_DEV_TYPE_ATTR__INT_COUNT);
    for (int number = 0; number < count; ++number) {
      group.devices.push_back(read_device(handle, group.kind, number));
    }
  }
  return groups;
}

#endif

}  // namespace detail

PAPIARY_DETAIL_INLINE std::vector<DeviceGroup> devices(std::source_location where) {
  return detail::read_devices({"devices", where});
}

}  // namespace papiary
