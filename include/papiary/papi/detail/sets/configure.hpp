#pragma once

// Applies a recipe's settings to a new, empty PAPI set. This is the one order in which PAPI honours
// them all: bind, options, and only then events.

#include <papi.h>

#include "papiary/papi/detail/sets/recipe.hpp"

namespace papiary::detail {

// A set takes its domain from the component's default. That needs no PMU, where PAPI_DOMAIN does,
// and it is the only way to reach the sets that PAPI makes for its own multiplexing. Returns the
// status of `make`, which runs with the recipe's domain as the default.
template <class Make>
int with_defaults_of(const Call& call, const Recipe& recipe, Make make) {
  const int index = recipe.component;
  const PAPI_component_info_t& info = component_at(index);
  const int domain = info.default_domain;
  const int granularity = info.default_granularity;
  if (static_cast<int>(recipe.domain) != domain) {
    set_default_domain(index, static_cast<int>(usable_domain(call, index, recipe.domain)));
  }
  // As a default, system granularity is accepted and then opens no event.
  if ((info.available_granularities & PAPI_GRN_THR) != 0)
    set_default_granularity(index, PAPI_GRN_THR);
  const int status = make();
  if (info.default_domain != domain) set_default_domain(index, domain);
  set_default_granularity(index, granularity);
  return status;
}

inline void assign_component(const Call& call, const Recipe& recipe, int id) {
  const int index = recipe.component;
  int granularity = 0;
  const auto assign = [&] {
    granularity = component_at(index).default_granularity;
    return PAPI_assign_eventset_component(id, index);
  };
  call.check(with_defaults_of(call, recipe, assign), "PAPI_assign_eventset_component");

  if (static_cast<int>(recipe.granularity) == granularity) return;
  require_granularity(call, index, recipe.granularity);
  PAPI_option_t option{};
  option.granularity = {index, id, static_cast<int>(recipe.granularity)};
  call.check(PAPI_set_opt(PAPI_GRANUL, &option), "PAPI_set_opt(PAPI_GRANUL)");
}

[[noreturn]] inline void fail_no_option(const Site& site, const Recipe& recipe, const char* name) {
  site.fail(PapiErrc::not_supported,
            {"the component ", component_at(recipe.component).name, " has no ", name});
}

// Throws for the failures of an option that have one cause, whoever has tried the option.
inline void explain_refused_option(const Site& site, const Recipe& recipe, const char* name,
                                   int status) {
  require_perf_event_open(site, name);
  if (status == PAPI_ECOUNT) fail_no_descriptors(site, name);
  if (status == PAPI_EPERM) fail_not_permitted(site, name);
  if (status == PAPI_ESYS && errno == ESRCH) {
    site.fail(PapiErrc::invalid_argument, {"there is no process or thread ", recipe.attach});
  }
}

// Components answer PAPI_OK to options that they do not have, so `supported` decides first.
inline void write_option(const Call& call, const Recipe& recipe, const char* name, bool supported,
                         int constant, PAPI_option_t& option) {
  const int status = supported ? PAPI_set_opt(constant, &option) : PAPI_ENOSUPP;
  if (status >= PAPI_OK) return;
  if (status == PAPI_ENOSUPP &&
      (!supported || constant == PAPI_DATA_ADDRESS || constant == PAPI_INSTR_ADDRESS)) {
    fail_no_option(call, recipe, name);
  }
  explain_refused_option(call, recipe, name, status);
  call.fail(status, name);
}

inline void write_multiplex(const Call& call, const Recipe& recipe, int id) {
  const bool software = recipe.multiplex == Multiplex::software;
  const bool cpu = recipe.component == cpu_component;
  if (software && cpu) {
    if (lacks_pmu()) fail_no_pmu(call, "Multiplex::software");
    // Without this call all events but one read 0; a second one forgets the sets that exist.
    if (!process().multiplex_ready) call.check(PAPI_multiplex_init(), "PAPI_multiplex_init");
    process().multiplex_ready = true;
  }
  PAPI_option_t option{};
  PAPI_get_opt(PAPI_DEF_MPX_NS, &option);
  option.multiplex.eventset = id;
  option.multiplex.flags = software ? PAPI_MULTIPLEX_FORCE_SW : PAPI_MULTIPLEX_DEFAULT;
  write_option(call, recipe, software ? "Multiplex::software" : "Multiplex::kernel",
               software ? cpu : component_at(recipe.component).kernel_multiplex != 0,
               PAPI_MULTIPLEX, option);
}

inline void write_range(const Call& call, const Recipe& recipe, int id, const char* name,
                        int constant, AddressRange range) {
  if (range == AddressRange{}) return;
  PAPI_option_t option{};
  const auto address = [](const void* at) {  // PAPI 6 takes char*, and 7 void*.
    return static_cast<decltype(option.addr.start)>(const_cast<void*>(at));
  };
  option.addr = {id, address(range.begin), address(range.end), 0, 0};
  write_option(call, recipe, name, recipe.component == cpu_component, constant, option);
}

inline void configure(const Call& call, const Recipe& recipe, int id) {
  assign_component(call, recipe, id);
  const PAPI_component_info_t& info = component_at(recipe.component);
  if (recipe.all_threads) fail_no_option(call, recipe, "opt::all_threads");
  PAPI_option_t option{};
  if (recipe.inherit) {
    option.inherit = {id, PAPI_INHERIT_ALL};
    write_option(call, recipe, "opt::inherit", info.inherit != 0, PAPI_INHERIT, option);
  }
  if (recipe.attach != Recipe::none) {
    option.attach = {id, static_cast<unsigned long>(recipe.attach)};
    write_option(call, recipe, "opt::attach", info.attach != 0, PAPI_ATTACH, option);
  }
  if (recipe.cpu != Recipe::none) {
    option.cpu = {id, static_cast<unsigned>(recipe.cpu)};
    write_option(call, recipe, "opt::cpu", info.cpu != 0, PAPI_CPU_ATTACH, option);
  }
  if (recipe.multiplex != Multiplex::off) write_multiplex(call, recipe, id);
  write_range(call, recipe, id, "opt::data_range", PAPI_DATA_ADDRESS, recipe.data_range);
  write_range(call, recipe, id, "opt::instruction_range", PAPI_INSTR_ADDRESS,
              recipe.instruction_range);
}

// Throws for the options that a recipe which is counted directly cannot have.
inline void require_direct_options(const Call& call, const Recipe& recipe) {
  if (recipe.multiplex == Multiplex::software) {
    if (papi_lacks_cpu()) fail_unknown_cpu(call, "Multiplex::software");
    fail_no_pmu(call, "Multiplex::software");
  }
  if (recipe.data_range != AddressRange{}) fail_no_option(call, recipe, "opt::data_range");
  if (recipe.instruction_range != AddressRange{}) {
    fail_no_option(call, recipe, "opt::instruction_range");
  }
}

}  // namespace papiary::detail
