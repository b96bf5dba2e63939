#pragma once

// What to ask of perf_event_open for an event of the CPU. The kernel's own events have their codes
// in kernel_events.hpp, and all others are libpfm4's, so no code is guessed.

#include <optional>
#include <string>

#include "papiary/papi/detail/names/kernel_events.hpp"
#include "papiary/papi/detail/names/libpfm_names.hpp"

namespace papiary::detail {

// Null unless the linker has found libpfm4, which is the only way to find a static one. It is not
// the function that PAPI calls, but a wrapper of that: a reference that a shared PAPI has too is
// not weak.
[[gnu::weak, gnu::visibility("default")]] int linked_libpfm_encoding(
    const char* name, int levels, perf_event_attr* event, char** full_name,
    int* index) asm("pfm_get_perf_event_encoding");

inline perf_event_attr kernel_event(unsigned type, unsigned long long config) noexcept {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = type;
  event.config = config;
  event.exclude_kernel = event.exclude_hv = event.exclude_guest = 1;
  return event;
}

// Asks libpfm4 as PAPI does.
inline std::optional<perf_event_attr> libpfm_encoding(const Call& /*call*/,
                                                      const std::string& name) noexcept {
  constexpr int user_and_kernel = 0x9;  // PFM_PLM0 | PFM_PLM3
  auto* encode = &linked_libpfm_encoding;
  if (encode == nullptr) {
    encode = from_libpfm<decltype(linked_libpfm_encoding)>("pfm_get_perf_event_encoding");
  }
  perf_event_attr event{};
  event.size = sizeof event;
  if (encode == nullptr || papi_lacks_cpu() ||
      encode(name.c_str(), user_and_kernel, &event, nullptr, nullptr) != 0) {
    return std::nullopt;
  }
  return event;
}

// `name` is that of a native event, spelt right. The caller sets the privilege levels.
inline std::optional<perf_event_attr> encoding_of(const Call& call, const std::string& name) {
  const std::optional<NamedKernelEvent> known =
      name.starts_with("perf") ? find_kernel_event(name) : std::nullopt;
  if (!known) return libpfm_encoding(call, name);
  perf_event_attr event = kernel_event(known->type, config_of(*known, name));
  event.exclusive = is_on(qualifier_of(name, ":excl="));
  event.exclude_guest = !is_on(qualifier_of(name, ":mg="));
  event.exclude_host = !event.exclude_guest && !is_on(qualifier_of(name, ":mh="));
  return event;
}

// Whether the event would read 0 without the kernel's privilege level.
inline bool happens_in_kernel(const perf_event_attr& event) noexcept {
  if (event.type != PERF_TYPE_SOFTWARE) return event.type == PERF_TYPE_TRACEPOINT;
  return event.config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
         event.config == PERF_COUNT_SW_CPU_MIGRATIONS || event.config == cgroup_switches;
}

}  // namespace papiary::detail
