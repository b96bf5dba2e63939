#pragma once

// The events that the kernel names alike on every CPU, in libpfm4's spelling, and their codes for
// perf_event_open. Nothing here calls PAPI.

#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/papi/detail/names/spelling.hpp"
#include "papiary/papi/detail/runtime/machine.hpp"

namespace papiary::detail {

struct KernelEvent {
  std::uint32_t type;
  std::uint64_t config;
  std::string_view names;  // Separated by blanks.
  std::string_view description;
};

// A cache event's config has a byte each for the cache, the operation and the result.
inline constexpr std::uint64_t cache_write = 0x100;
inline constexpr std::uint64_t cache_prefetch = 0x200;
inline constexpr std::uint64_t cache_miss = 0x10000;

inline constexpr std::uint64_t cgroup_switches = 11;

// The configs are the kernel's ABI. They are numbers here, since older headers lack some names.
// clang-format off
inline constexpr KernelEvent kernel_events[] = {
    {PERF_TYPE_HARDWARE, 0, "PERF_COUNT_HW_CPU_CYCLES CYCLES CPU-CYCLES", "Cycles"},
    {PERF_TYPE_HARDWARE, 1, "PERF_COUNT_HW_INSTRUCTIONS INSTRUCTIONS", "Instructions"},
    {PERF_TYPE_HARDWARE, 2, "PERF_COUNT_HW_CACHE_REFERENCES CACHE-REFERENCES", "Cache accesses"},
    {PERF_TYPE_HARDWARE, 3, "PERF_COUNT_HW_CACHE_MISSES CACHE-MISSES", "Cache misses"},
    {PERF_TYPE_HARDWARE, 4, "PERF_COUNT_HW_BRANCH_INSTRUCTIONS BRANCH-INSTRUCTIONS BRANCHES",
     "Branch instructions"},
    {PERF_TYPE_HARDWARE, 5, "PERF_COUNT_HW_BRANCH_MISSES BRANCH-MISSES", "Mispredicted branches"},
    {PERF_TYPE_HARDWARE, 6, "PERF_COUNT_HW_BUS_CYCLES BUS-CYCLES", "Bus cycles"},
    {PERF_TYPE_HARDWARE, 7,
     "PERF_COUNT_HW_STALLED_CYCLES_FRONTEND STALLED-CYCLES-FRONTEND IDLE-CYCLES-FRONTEND",
     "Cycles in which the front end stalls"},
    {PERF_TYPE_HARDWARE, 8,
     "PERF_COUNT_HW_STALLED_CYCLES_BACKEND STALLED-CYCLES-BACKEND IDLE-CYCLES-BACKEND",
     "Cycles in which the back end stalls"},
    {PERF_TYPE_HARDWARE, 9, "PERF_COUNT_HW_REF_CPU_CYCLES REF-CYCLES", "Cycles at a fixed rate"},

    {PERF_TYPE_SOFTWARE, 0,  "PERF_COUNT_SW_CPU_CLOCK CPU-CLOCK", "Time, by the CPU's timer"},
    {PERF_TYPE_SOFTWARE, 1,  "PERF_COUNT_SW_TASK_CLOCK TASK-CLOCK", "Time that the thread runs"},
    {PERF_TYPE_SOFTWARE, 2,  "PERF_COUNT_SW_PAGE_FAULTS PAGE-FAULTS FAULTS", "Page faults"},
    {PERF_TYPE_SOFTWARE, 3,  "PERF_COUNT_SW_CONTEXT_SWITCHES CONTEXT-SWITCHES CS",
     "Context switches"},
    {PERF_TYPE_SOFTWARE, 4,  "PERF_COUNT_SW_CPU_MIGRATIONS CPU-MIGRATIONS MIGRATIONS",
     "Moves to another CPU"},
    {PERF_TYPE_SOFTWARE, 5,  "PERF_COUNT_SW_PAGE_FAULTS_MIN MINOR-FAULTS",
     "Page faults that need no disk"},
    {PERF_TYPE_SOFTWARE, 6,  "PERF_COUNT_SW_PAGE_FAULTS_MAJ MAJOR-FAULTS",
     "Page faults that need a disk"},
    {PERF_TYPE_SOFTWARE, cgroup_switches, "PERF_COUNT_SW_CGROUP_SWITCHES CGROUP-SWITCHES",
     "Context switches to another cgroup"},

    {PERF_TYPE_HW_CACHE, 0, "PERF_COUNT_HW_CACHE_L1D L1-DCACHE",  "Level 1 data cache"},
    {PERF_TYPE_HW_CACHE, 1, "PERF_COUNT_HW_CACHE_L1I L1-ICACHE",  "Level 1 instruction cache"},
    {PERF_TYPE_HW_CACHE, 2, "PERF_COUNT_HW_CACHE_LL LLC",         "Last level cache"},
    {PERF_TYPE_HW_CACHE, 3, "PERF_COUNT_HW_CACHE_DTLB DTLB",      "Data TLB"},
    {PERF_TYPE_HW_CACHE, 4, "PERF_COUNT_HW_CACHE_ITLB ITLB",      "Instruction TLB"},
    {PERF_TYPE_HW_CACHE, 5, "PERF_COUNT_HW_CACHE_BPU BRANCH",     "Branch predictor"},
    {PERF_TYPE_HW_CACHE, 6, "PERF_COUNT_HW_CACHE_NODE NODE",      "Memory of the local node"},
};

// A cache's first name takes the masks below. Its second name takes one of these endings.
inline constexpr KernelEvent cache_endings[] = {
    {PERF_TYPE_HW_CACHE, 0,                           "-LOADS",           ": loads"},
    {PERF_TYPE_HW_CACHE, cache_miss,                  "-LOAD-MISSES",     ": loads that miss"},
    {PERF_TYPE_HW_CACHE, cache_write,                 "-STORES",          ": stores"},
    {PERF_TYPE_HW_CACHE, cache_write | cache_miss,    "-STORE-MISSES",    ": stores that miss"},
    {PERF_TYPE_HW_CACHE, cache_prefetch,              "-PREFETCHES",      ": prefetches"},
    {PERF_TYPE_HW_CACHE, cache_prefetch | cache_miss, "-PREFETCH-MISSES", ": prefetches that miss"},
};
// clang-format on

struct KernelQualifier {
  std::string_view listed;  // As PAPI lists it: a mask by its name, a modifier with "=0".
  std::string_view description;
};

inline constexpr std::size_t cache_masks = 5;
inline constexpr KernelQualifier kernel_qualifiers[] = {
    {"READ", "loads (the default)"},
    {"WRITE", "stores"},
    {"PREFETCH", "prefetches"},
    {"ACCESS", "all accesses"},
    {"MISS", "accesses that miss (the default)"},
    {"u=0", "count at user level"},
    {"k=0", "count at kernel level"},
    {"h=0", "count at hypervisor level"},
    {"excl=0", "share the PMU with no other group of events"},
    {"mg=0", "count while a guest runs"},
    {"mh=0", "count while the host runs"},
    {"cpu=0", "count only on this CPU"},
    {"pinned=0", "has no effect: a set that does not multiplex is pinned"},
};

struct StandIn {
  std::string_view preset;
  std::string_view event;
};

// The kernel's events that are counted for these presets where PAPI does not define them.
inline constexpr StandIn stand_ins[] = {{"PAPI_TOT_INS", "perf::INSTRUCTIONS"},
                                        {"PAPI_TOT_CYC", "perf::CYCLES"},
                                        {"PAPI_BR_INS", "perf::BRANCHES"},
                                        {"PAPI_BR_MSP", "perf::BRANCH-MISSES"}};

// Empty if the preset has none.
inline std::string_view stand_in_for(std::string_view preset) noexcept {
  for (const StandIn& pair : stand_ins) {
    if (pair.preset == preset) return pair.event;
  }
  return {};
}

// A name without qualifiers, and what it counts.
struct NamedKernelEvent {
  std::string name;
  std::string description;
  std::uint32_t type;
  std::uint64_t config;
  bool takes_masks = false;

  [[nodiscard]] std::span<const KernelQualifier> qualifiers() const noexcept {
    return std::span{kernel_qualifiers}.subspan(takes_masks ? 0 : cache_masks);
  }
};

// Calls `use(event)` for each name of the tables, or only for those that `wanted` starts with.
template <class Use>
void for_each_kernel_event(Use use, std::optional<std::string_view> wanted = {}) {
  for (const KernelEvent& row : kernel_events) {
    const auto give = [&](std::string_view name, const KernelEvent& ending, bool takes_masks) {
      if (wanted && !same_ignoring_case(wanted->substr(0, name.size()), name)) return;
      use(NamedKernelEvent{concat({"perf::", name, ending.names}),
                           concat({row.description, ending.description}), row.type,
                           row.config | ending.config, takes_masks});
    };
    std::string_view names = row.names;
    if (row.type == PERF_TYPE_HW_CACHE) {
      give(take_until(names, " "), {}, true);
      for (const KernelEvent& ending : cache_endings) give(names, ending, false);
    } else {
      while (!names.empty()) give(take_until(names, " "), {}, false);
    }
  }
}

// A number in all of the text.
inline std::optional<std::uint64_t> whole_number(std::string_view text, int base) noexcept {
  if (text.starts_with("0x")) return whole_number(text.substr(2), 16);
  std::uint64_t number = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number, base);
  return error == std::errc{} && stop == end ? std::optional{number} : std::nullopt;
}

// By a name in any letter case. An empty `pmu` stands for "perf" or "perf_raw".
inline std::optional<NamedKernelEvent> find_kernel_event(std::string_view pmu,
                                                         std::string_view event) {
  std::optional<NamedKernelEvent> found;
  if (pmu.empty() || same_ignoring_case(pmu, "perf")) {
    const auto take_if_same = [&](const NamedKernelEvent& known) {
      if (same_ignoring_case(without_prefixes(known.name), event)) found = known;
    };
    for_each_kernel_event(take_if_same, event);
  }
  const std::string raw = lower_case(event);
  if (!found && (pmu.empty() || same_ignoring_case(pmu, "perf_raw")) && raw.starts_with('r')) {
    if (const auto code = whole_number(std::string_view{raw}.substr(1), 16)) {
      found = {concat({"perf_raw::", raw}), "A raw code of this CPU's PMU", PERF_TYPE_RAW, *code};
    }
  }
  return found;
}

// The same for a whole name that is spelt right, or for a preset that has a stand-in.
inline std::optional<NamedKernelEvent> find_kernel_event(std::string_view name) {
  if (!stand_in_for(name).empty()) name = stand_in_for(name);
  const std::string_view pmu = take_prefix(name, "::");
  return find_kernel_event(pmu, take_until(name, ":"));
}

// Whether each qualifier has a valid value, and none contradicts another.
inline bool has_valid_qualifiers(std::string_view name) {
  std::string_view operation;
  std::string_view result;
  std::string_view rest = without_prefixes(name);
  for (take_until(rest, ":"); !rest.empty();) {
    std::string_view value = take_until(rest, ":");
    const bool is_mask = value.find('=') == value.npos;
    const std::string_view key = take_until(value, "=");
    if (is_mask) {
      std::string_view& chosen = key == "ACCESS" || key == "MISS" ? result : operation;
      if (!chosen.empty() && chosen != key) return false;
      chosen = key;
      continue;
    }
    const bool valid = key == "cpu" ? whole_number(value, 10).value_or(INT32_MAX) < INT32_MAX
                                    : value.size() == 1 && value.find_first_of("01yYtTnNfF") == 0;
    if (!valid || qualifier_of(name, concat({":", key, "="})) != value) return false;
  }
  return true;
}

// The config of `event`, with the masks that its whole name has.
inline std::uint64_t config_of(const NamedKernelEvent& event, std::string_view name) noexcept {
  if (!event.takes_masks) return event.config;
  const auto has = [&](std::string_view mask) { return name.find(mask) != name.npos; };
  return event.config | (has(":WRITE") ? cache_write : 0) |
         (has(":PREFETCH") ? cache_prefetch : 0) | (has(":ACCESS") ? 0 : cache_miss);
}

// The events of the tables that open on this machine.
inline std::vector<NamedKernelEvent> open_kernel_events() {
  std::vector<NamedKernelEvent> events;
  for_each_kernel_event([&](const NamedKernelEvent& event) {
    const int descriptor = open_perf_event(event.type, config_of(event, ""));
    if (descriptor < 0) return;
    close(descriptor);
    events.push_back(event);
  });
  return events;
}

}  // namespace papiary::detail
