#pragma once

// Names in libpfm4's grammar, pmu::EVENT:UMASK:modifier=value, put in the one spelling that PAPI
// takes as meant.

#include <papi.h>

#include <optional>
#include <string>
#include <string_view>

#include "papiary/papi/detail/names/listing.hpp"
#include "papiary/papi/detail/names/spelling.hpp"

namespace papiary::detail {

// PAPI's code for the name, or 0. A name that libpfm4 cannot encode fails only at its first
// look-up, and gets a junk encoding from then on; its record keeps the first answer.
inline int perf_code(const Call& call, const std::string& name) {
  int code = 0;
  if (PAPI_event_name_to_code(name.c_str(), &code) == PAPI_OK) return code;
  if (PAPI_event_name_to_code(name.c_str(), &code) != PAPI_OK) return 0;
  record_for(call, name).rejected = true;
  return code;
}

// PAPI keeps that junk encoding also for each name that it has listed, and then accepts the name at
// once. So ask for one that no listing gives: libpfm4 takes the event in any letter case.
inline bool can_encode(const Call& call, std::string name) {
  const std::size_t capital = name.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", name.find("::"));
  if (capital != std::string::npos) name[capital] = lower(name[capital]);
  return perf_code(call, name) != 0 && !record_for(call, name).rejected;
}

// `event` with the prefix of the PMU that has it, or nothing. An empty `pmu` stands for any; the
// kernel's generic names then come last, as they do in libpfm4.
inline std::string spell_perf_event(const Call& call, int index, std::string_view pmu,
                                    std::string_view event) {
  std::string generic;
  for (const char* const candidate : component_at(index).pmu_names) {
    if (candidate == nullptr || (!pmu.empty() && !same_ignoring_case(pmu, candidate))) continue;
    std::string name = concat({candidate, "::", upper_case(event)});
    if (std::strcmp(candidate, "perf_raw") == 0) name = lower_case(name);
    if (perf_code(call, name) == 0) continue;
    if (!name.starts_with("perf")) return name;
    if (generic.empty()) generic.swap(name);
  }
  // PAPI's list of PMUs ends at 40 or 80, which a server's uncore exceeds. PAPI finds the rest only
  // by their component's prefix.
  if (!generic.empty() || pmu.empty() ||
      component_at(index).pmu_names[PAPI_PMU_MAX - 1] == nullptr) {
    return generic;
  }
  const std::string name =
      concat({component_at(index).name, ":::", lower_case(pmu), "::", upper_case(event)});
  return perf_code(call, name) != 0 ? name : "";
}

// PAPI lists flags as it does numbers such as `cpu`, so these are known by name.
inline bool is_flag(std::string_view qualifier) noexcept {
  for (std::string_view flags = "u k h g e i t mg mh excl pinned"; !flags.empty();) {
    if (take_until(flags, " ") == qualifier) return true;
  }
  return false;
}

// One qualifier as PAPI lists it. PAPI ignores a flag without its value, so `k` becomes `k=1`.
inline std::string spell_qualifier(const Call& call, std::string_view event,
                                   std::string_view listed, std::string_view typed) {
  std::string_view value = typed;
  const std::string_view key = take_until(value, "=");
  for (const char* const sampling : {"period", "freq", "precise", "hw_smpl"}) {
    if (!same_ignoring_case(key, sampling)) continue;
    call.fail(PapiErrc::bad_qualifier,
              {"the qualifier :", typed, " of ", event,
               " asks for sampling, whose signal would kill the process. Use papiary::Overflow"});
  }
  std::string known;
  while (!listed.empty()) {
    std::string_view entry = take_until(listed, "\n");
    entry.remove_prefix(entry.rfind(':') + 1);
    const std::string_view name = take_until(entry, "=");
    if (same_ignoring_case(key, name)) {
      const bool lacks_value = !entry.empty() && key == typed;
      if (lacks_value && !is_flag(name)) {
        call.fail(PapiErrc::bad_qualifier,
                  {"the qualifier :", name, " of ", event, " needs a value, as in :", name, "=1"});
      }
      return concat({":", name, lacks_value ? "=1" : typed.substr(key.size())});
    }
    add_to_list(known, ", ", name);
  }
  call.fail(PapiErrc::bad_qualifier, {event, " has no qualifier \"", key, "\". It has: ", known});
}

// `event` followed by the qualifiers that were typed. `listed` has a line for each that it takes.
inline std::string with_qualifiers(const Call& call, const std::string& event,
                                   std::string_view listed, std::string_view typed) {
  std::string name = event;
  while (!typed.empty()) {
    std::string_view qualifier = take_until(typed, ":.");
    const bool joined = is_joined_levels(qualifier);
    do {
      const std::string_view one = joined ? qualifier.substr(0, 1) : qualifier;
      name += spell_qualifier(call, event, listed, one);
      qualifier.remove_prefix(one.size());
    } while (!qualifier.empty());
  }
  require_plain_name(call, name);
  return name;
}

[[noreturn]] inline void fail_to_encode(const Site& site, std::string_view name) {
  site.fail(PapiErrc::bad_qualifier,
            {"cannot encode ", name,
             ": a qualifier is missing, clashes with another or has a value out of range. "
             "papiary::qualifiers() lists them"});
}

// The whole name, or nothing if the component has no such event.
inline std::string spell_perf_name(const Call& call, int index, std::string_view typed) {
  const std::string_view pmu = take_prefix(typed, "::");
  const std::string event = spell_perf_event(call, index, pmu, take_until(typed, ":."));
  if (event.empty()) return {};
  const std::string_view listed =
      typed.empty() ? ""
                    : listed_names(call, event, Listing::qualifiers(index, perf_code(call, event)));
  std::string name = with_qualifiers(call, event, listed, typed);
  if (!can_encode(call, name)) fail_to_encode(call, name);
  return name;
}

// The same among the kernel's events, without libpfm4.
inline std::string spell_kernel_name(const Call& call, std::string_view typed) {
  const std::string_view pmu = take_prefix(typed, "::");
  const std::optional<NamedKernelEvent> event = find_kernel_event(pmu, take_until(typed, ":."));
  if (!event) return {};
  std::string listed;
  for (const KernelQualifier& each : event->qualifiers()) listed += concat({each.listed, "\n"});
  std::string name = with_qualifiers(call, event->name, listed, typed);
  if (!has_valid_qualifiers(name)) fail_to_encode(call, name);
  return name;
}

}  // namespace papiary::detail
