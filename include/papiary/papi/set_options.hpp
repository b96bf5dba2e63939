#pragma once

/// @file
/// The options of an `EventSet`.

#include <sys/types.h>
#include <unistd.h>

#include <optional>

#include "papiary/papi/detail/sets/recipe.hpp"
#include "papiary/papi/option.hpp"
#include "papiary/papi/settings.hpp"

namespace papiary {
namespace detail {

// These options change the recipe; building a handle from it is what asks PAPI.
template <class T, T Settings::* Member, OptionAccess Access = OptionAccess::read_write>
inline constexpr OptionTag<OptionScope::event_set, T, Access> setting{
    [](const Site&, const Recipe& recipe) { return recipe.*Member; },
    [](const Site&, Recipe& recipe, const T& value) { recipe.*Member = value; }};

// A set with no component yet would most likely get the CPU's.
inline int likely_component(const Recipe& recipe) noexcept {
  return recipe.component == any_component ? cpu_component : recipe.component;
}

// A setting that is the component's default until it is chosen.
template <class T, T Settings::* Member, int PAPI_component_info_t::* Default>
T setting_or_default(const Site& site, const Recipe& recipe) {
  if (recipe.*Member != T{}) return recipe.*Member;
  const Call call{site};
  return static_cast<T>(component_at(likely_component(recipe)).*Default);
}

template <class T, long long Settings::* Member>
std::optional<T> optional_setting(const Site& /*site*/, const Recipe& recipe) {
  if (recipe.*Member == Recipe::none) return std::nullopt;
  return static_cast<T>(recipe.*Member);
}

inline void write_domain(const Site& site, Recipe& recipe, const Domain& domain) {
  recipe.domain = usable_domain(Call{site}, likely_component(recipe), domain);
}

inline void write_granularity(const Site& site, Recipe& recipe, const Granularity& granularity) {
  require_granularity(Call{site}, likely_component(recipe), granularity);
  recipe.granularity = granularity;
}

inline void write_attach(const Site& site, Recipe& recipe, const std::optional<pid_t>& task) {
  if (task && *task <= 0) {
    site.fail(PapiErrc::invalid_argument, {"there is no process or thread ", *task});
  }
  recipe.attach = task ? *task : Recipe::none;
}

inline void write_cpu(const Site& site, Recipe& recipe, const std::optional<unsigned>& cpu) {
  const long cpus = sysconf(_SC_NPROCESSORS_CONF);
  if (cpu && *cpu >= cpus) {
    site.fail(PapiErrc::invalid_argument, {"there is no CPU ", *cpu, ": the last is ", cpus - 1});
  }
  recipe.cpu = cpu ? *cpu : Recipe::none;
}

}  // namespace detail

namespace opt {

/// The privilege levels that are counted (PAPI_DOMAIN).
inline constexpr OptionTag<OptionScope::event_set, Domain, OptionAccess::read_write> domain{
    detail::setting_or_default<Domain, &detail::Settings::domain,
                               &PAPI_component_info_t::default_domain>,
    detail::write_domain};

/// Whose events are counted (PAPI_GRANUL). `Granularity::system` counts all that runs on
/// `opt::cpu`, or else on the CPU where the set is started.
inline constexpr OptionTag<OptionScope::event_set, Granularity, OptionAccess::read_write>
    granularity{detail::setting_or_default<Granularity, &detail::Settings::granularity,
                                           &PAPI_component_info_t::default_granularity>,
                detail::write_granularity};

/// Whether threads and processes that are started during a run are counted too (PAPI_INHERIT).
inline constexpr OptionTag<OptionScope::event_set, bool, OptionAccess::read_write> inherit =
    detail::setting<bool, &detail::Settings::inherit>;

/// How more events than counters take turns (PAPI_MULTIPLEX).
inline constexpr OptionTag<OptionScope::event_set, Multiplex, OptionAccess::read_write> multiplex =
    detail::setting<Multiplex, &detail::Settings::multiplex>;

/// The thread to count in place of the caller (PAPI_ATTACH); a process's id is that of its main
/// thread. `std::nullopt` detaches.
inline constexpr OptionTag<OptionScope::event_set, std::optional<pid_t>, OptionAccess::read_write>
    attach{detail::optional_setting<pid_t, &detail::Settings::attach>, detail::write_attach};

/// Counts only on this CPU (PAPI_CPU_ATTACH): the caller while it runs there or, with
/// `Granularity::system`, everything.
inline constexpr OptionTag<OptionScope::event_set, std::optional<unsigned>,
                           OptionAccess::read_write>
    cpu{detail::optional_setting<unsigned, &detail::Settings::cpu>, detail::write_cpu};

/// Counts only accesses to these data (PAPI_DATA_ADDRESS). Linux's perf_event refuses it.
inline constexpr OptionTag<OptionScope::event_set, AddressRange, OptionAccess::write> data_range =
    detail::setting<AddressRange, &detail::Settings::data_range, OptionAccess::write>;

/// Counts only in this code (PAPI_INSTR_ADDRESS). Linux's perf_event refuses it.
inline constexpr OptionTag<OptionScope::event_set, AddressRange, OptionAccess::write>
    instruction_range =
        detail::setting<AddressRange, &detail::Settings::instruction_range, OptionAccess::write>;

}  // namespace opt
}  // namespace papiary
