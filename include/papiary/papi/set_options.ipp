#pragma once

#include "papiary/papi/set_options.hpp"

#include <unistd.h>

#include "papiary/papi/detail/sets/recipe.hpp"

namespace papiary::detail {

// A set with no component yet would most likely get the CPU's.
inline int likely_component(const Recipe& recipe) noexcept {
  return recipe.component == any_component ? cpu_component : recipe.component;
}

// These options change the recipe; building a handle from it is what asks PAPI.

PAPIARY_DETAIL_INLINE Domain read_domain(const Site& site, const Recipe& recipe) {
  if (recipe.domain != Domain{}) return recipe.domain;
  const Call call{site};
  return Domain{component_at(likely_component(recipe)).default_domain};
}

PAPIARY_DETAIL_INLINE Granularity read_granularity(const Site& site, const Recipe& recipe) {
  if (recipe.granularity != Granularity{}) return recipe.granularity;
  const Call call{site};
  return Granularity{component_at(likely_component(recipe)).default_granularity};
}

PAPIARY_DETAIL_INLINE bool read_inherit(const Site& /*site*/, const Recipe& recipe) {
  return recipe.inherit;
}

PAPIARY_DETAIL_INLINE bool read_all_threads(const Site& /*site*/, const Recipe& recipe) {
  return recipe.all_threads;
}

PAPIARY_DETAIL_INLINE Multiplex read_multiplexing(const Site& /*site*/, const Recipe& recipe) {
  return recipe.multiplex;
}

PAPIARY_DETAIL_INLINE std::optional<pid_t> read_attach(const Site& /*site*/, const Recipe& recipe) {
  if (recipe.attach == Recipe::none) return std::nullopt;
  return static_cast<pid_t>(recipe.attach);
}

PAPIARY_DETAIL_INLINE std::optional<unsigned> read_cpu(const Site& /*site*/, const Recipe& recipe) {
  if (recipe.cpu == Recipe::none) return std::nullopt;
  return static_cast<unsigned>(recipe.cpu);
}

PAPIARY_DETAIL_INLINE void write_domain(const Site& site, Recipe& recipe, const Domain& domain) {
  recipe.domain = usable_domain(Call{site}, likely_component(recipe), domain);
}

PAPIARY_DETAIL_INLINE void write_granularity(const Site& site, Recipe& recipe,
                                             const Granularity& granularity) {
  require_granularity(Call{site}, likely_component(recipe), granularity);
  recipe.granularity = granularity;
}

PAPIARY_DETAIL_INLINE void write_attach(const Site& site, Recipe& recipe,
                                        const std::optional<pid_t>& task) {
  if (task && *task <= 0) {
    site.fail(PapiErrc::invalid_argument, {"there is no process or thread ", *task});
  }
  recipe.attach = task ? *task : Recipe::none;
}

PAPIARY_DETAIL_INLINE void write_cpu(const Site& site, Recipe& recipe,
                                     const std::optional<unsigned>& cpu) {
  const long cpus = sysconf(_SC_NPROCESSORS_CONF);
  if (cpu && *cpu >= cpus) {
    site.fail(PapiErrc::invalid_argument, {"there is no CPU ", *cpu, ": the last is ", cpus - 1});
  }
  recipe.cpu = cpu ? *cpu : Recipe::none;
}

PAPIARY_DETAIL_INLINE void write_inherit(const Site& /*site*/, Recipe& recipe,
                                         const bool& inherit) {
  recipe.inherit = inherit;
}

PAPIARY_DETAIL_INLINE void write_all_threads(const Site& /*site*/, Recipe& recipe,
                                             const bool& all) {
  recipe.all_threads = all;
}

PAPIARY_DETAIL_INLINE void write_multiplexing(const Site& /*site*/, Recipe& recipe,
                                              const Multiplex& mode) {
  recipe.multiplex = mode;
}

PAPIARY_DETAIL_INLINE void write_data_range(const Site& /*site*/, Recipe& recipe,
                                            const AddressRange& range) {
  recipe.data_range = range;
}

PAPIARY_DETAIL_INLINE void write_instruction_range(const Site& /*site*/, Recipe& recipe,
                                                   const AddressRange& range) {
  recipe.instruction_range = range;
}

}  // namespace papiary::detail
