#pragma once

// Finding PAPI's components, and saying why one cannot be used.

#include <papi.h>

#include <cstdlib>
#include <string>
#include <string_view>

#include "papiary/papi/detail/names/hybrid.hpp"
#include "papiary/papi/detail/runtime/call.hpp"
#include "papiary/papi/settings.hpp"

namespace papiary::detail {

inline constexpr int cpu_component = 0;

inline const PAPI_component_info_t& component_at(int index) noexcept {
  return *PAPI_get_component_info(index);
}

// perf_event and perf_event_uncore, whose names are libpfm4's.
inline bool is_perf(int index) noexcept {
  return std::strncmp(component_at(index).name, "perf_event", 10) == 0;
}

inline bool is_sde(int index) noexcept { return std::strcmp(component_at(index).name, "sde") == 0; }

// Whether PAPI has disabled perf_event because libpfm4 found no PMU for the CPU, or several.
// papiary then counts the kernel's events directly. PAPI must be running.
inline bool papi_lacks_cpu() noexcept {
  const PAPI_component_info_t& info = component_at(cpu_component);
  return info.disabled != 0 && std::strstr(info.disabled_reason, "libpfm4") != nullptr;
}

// For a component that has started.
inline bool can_count(int index) noexcept {
  return component_at(index).disabled == 0 || (index == cpu_component && papi_lacks_cpu());
}

// A sentence to add to what is said about the CPU's events; empty unless the variable is set.
inline std::string forced_pmu_remark(std::string_view before = ". ") {
  const char* const forced = std::getenv("LIBPFM_FORCE_PMU");
  if (forced == nullptr) return {};
  return concat({before, "LIBPFM_FORCE_PMU is set to \"", forced,
                 "\", so libpfm4 has no perf:: events, and presets use that PMU's codes, which may "
                 "count something else here. Unset it: papiary counts on unknown CPUs without it"});
}

// The one line that says why the kernel's events are counted directly.
inline std::string direct_counting_remark() {
  return concat({"The kernel's events are counted directly, because libpfm4 does not know this CPU",
                 is_hybrid_cpu() ? " with its two kinds of core" : "",
                 "; a newer PAPI would add the other presets, native events and overflow"});
}

// `subject` is what only PAPI could give.
[[noreturn]] inline void fail_unknown_cpu(const Site& site, std::string_view subject) {
  require_perf_event_open(site, subject);
  site.fail(PapiErrc::unknown_cpu,
            {subject, " cannot be had: libpfm4 does not know this CPU (",
             component_at(cpu_component).disabled_reason,
             "). papiary still counts the perf:: events, raw codes, PAPI_TOT_INS, PAPI_TOT_CYC, "
             "PAPI_BR_INS and PAPI_BR_MSP. For more, install a newer libpfm4 or PAPI",
             forced_pmu_remark()});
}

[[noreturn]] inline void fail_no_component(const Site& site, std::string_view wanted) {
  std::string known;
  for (int index = 0; index < PAPI_num_components(); ++index) {
    known += concat({index == 0 ? "" : ", ", decimal(index), " ", component_at(index).name});
  }
  site.fail(PapiErrc::no_component,
            {"this PAPI was built with no component \"", wanted, "\". It has: ", known});
}

// Works before PAPI has started.
inline int find_component(const Site& site, std::string_view name) {
  name = trimmed(name);
  for (int index = 0; index < PAPI_num_components(); ++index) {
    const PAPI_component_info_t& info = component_at(index);
    if (same_ignoring_case(name, info.name) || same_ignoring_case(name, info.short_name)) {
      return index;
    }
  }
  fail_no_component(site, name.substr(0, PAPI_MAX_STR_LEN));
}

// Components for GPUs start only when their events are first listed.
inline bool is_enabled(const Call& /*call*/, int index) noexcept {
  if (component_at(index).disabled == static_cast<int>(PapiErrc::delayed_init)) {
    int code = PAPI_NATIVE_MASK;
    PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, index);
  }
  return can_count(index);
}

inline void require_enabled(const Call& call, int index, std::string_view subject) {
  if (is_enabled(call, index)) return;
  const PAPI_component_info_t& info = component_at(index);
  if (std::strstr(info.disabled_reason, "paranoid") != nullptr) fail_not_permitted(call, subject);
  if (index == cpu_component) require_perf_event_open(call, subject);
  call.fail(PapiErrc::component_disabled,
            {subject, " cannot be had: the component ", info.name, " is disabled (",
             info.disabled_reason, "). ",
             is_sde(index) ? "Link the program with libsde (papiary::sde)"
                           : "Supply what it lacks, or count another component's events"});
}

// The levels that `domain` stands for. PAPI would drop the kernel from `all` without a word.
inline Domain usable_domain(const Call& call, int index, Domain domain) {
  const auto available = static_cast<Domain>(component_at(index).available_domains);
  if (index == cpu_component && domain_includes(Domain::all, domain) &&
      domain_includes(domain, Domain::kernel) && !domain_includes(available, Domain::kernel)) {
    fail_not_permitted(call, "the kernel domain");
  }
  if (domain == Domain::all) return available;
  if (domain != Domain{} && domain_includes(available, domain)) return domain;
  call.fail(PapiErrc::invalid_domain, {component_at(index).name, " cannot count in the domain ",
                                       to_string(domain), ". It has: ", to_string(available)});
}

inline void require_granularity(const Call& call, int index, Granularity granularity) {
  const int bit = static_cast<int>(granularity);
  if ((bit & (bit - 1)) == 0 && (bit & component_at(index).available_granularities) != 0) return;
  call.fail(
      PapiErrc::not_supported,
      {component_at(index).name, " cannot count with the granularity ", to_string(granularity)});
}

inline int set_default_domain(int index, int domain) noexcept {
  PAPI_option_t option{};
  option.defdomain = {.def_cidx = index, .eventset = PAPI_NULL, .domain = domain};
  return PAPI_set_opt(PAPI_DEFDOM, &option);
}

inline int set_default_granularity(int index, int granularity) noexcept {
  PAPI_option_t option{};
  option.defgranularity = {.def_cidx = index, .eventset = PAPI_NULL, .granularity = granularity};
  return PAPI_set_opt(PAPI_DEFGRN, &option);
}

}  // namespace papiary::detail
