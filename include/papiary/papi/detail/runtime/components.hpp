#pragma once

// Finding PAPI's components, and saying why one cannot be used.

#include <papi.h>

#include <string>
#include <string_view>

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
  return component_at(index).disabled == 0;
}

inline void require_enabled(const Call& call, int index, std::string_view subject) {
  if (is_enabled(call, index)) return;
  const PAPI_component_info_t& info = component_at(index);
  if (std::strstr(info.disabled_reason, "paranoid") != nullptr) fail_not_permitted(call, subject);
  if (index == cpu_component && std::strstr(info.disabled_reason, "libpfm4") != nullptr) {
    call.fail(PapiErrc::unknown_cpu,
              {subject, " cannot be had: libpfm4 does not know this CPU, so PAPI has disabled ",
               info.name, ", software events included (", info.disabled_reason,
               "). Install a newer libpfm4 or PAPI"});
  }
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
