#pragma once

// The functions that the tags of set_options.hpp point to. The .ipp file beside it defines them.

#include <sys/types.h>

#include <optional>

#include "papiary/papi/option.hpp"
#include "papiary/papi/settings.hpp"

namespace papiary::detail {

Domain read_domain(const Site& site, const Recipe& recipe);
void write_domain(const Site& site, Recipe& recipe, const Domain& domain);
Granularity read_granularity(const Site& site, const Recipe& recipe);
void write_granularity(const Site& site, Recipe& recipe, const Granularity& granularity);
bool read_inherit(const Site& site, const Recipe& recipe);
void write_inherit(const Site& site, Recipe& recipe, const bool& inherit);
bool read_all_threads(const Site& site, const Recipe& recipe);
void write_all_threads(const Site& site, Recipe& recipe, const bool& all);
Multiplex read_multiplexing(const Site& site, const Recipe& recipe);
void write_multiplexing(const Site& site, Recipe& recipe, const Multiplex& mode);
std::optional<pid_t> read_attach(const Site& site, const Recipe& recipe);
void write_attach(const Site& site, Recipe& recipe, const std::optional<pid_t>& task);
std::optional<unsigned> read_cpu(const Site& site, const Recipe& recipe);
void write_cpu(const Site& site, Recipe& recipe, const std::optional<unsigned>& cpu);
void write_data_range(const Site& site, Recipe& recipe, const AddressRange& range);
void write_instruction_range(const Site& site, Recipe& recipe, const AddressRange& range);

}  // namespace papiary::detail
