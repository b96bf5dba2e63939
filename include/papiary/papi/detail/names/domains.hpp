#pragma once

// The privilege levels in which an event of the CPU is really counted.

#include <string>
#include <string_view>

#include "papiary/papi/detail/names/event_record.hpp"
#include "papiary/papi/detail/names/spelling.hpp"
#include "papiary/papi/settings.hpp"

namespace papiary::detail {

// The levels that the kernel is asked for. An event's own qualifiers override the domain of its
// set, level by level.
inline Domain domain_to_open(std::string_view name, bool in_kernel, Domain of_set) {
  if (in_kernel) of_set |= Domain::kernel;
  Domain domain{};
  const auto take = [&](std::string_view key, Domain level) {
    const std::string_view value = qualifier_of(name, key);
    if (value.empty() ? domain_includes(of_set, level) : is_on(value)) {
      domain |= level;
    }
  };
  take(":u=", Domain::user);
  take(":k=", Domain::kernel);
  take(":h=", Domain::supervisor);
  return domain;
}

// The levels that the count is of. A clock ticks in any domain.
inline Domain domain_of(const EventRecord& event, Domain of_set) {
  return is_kernel_clock(event.name) ? Domain::user | Domain::kernel
                                     : domain_to_open(event.name, event.in_kernel, of_set);
}

// Throws for an event that opens in a set of this domain, and then always reads 0.
inline void require_countable_domain(const Site& site, const EventRecord& event, Domain of_set) {
  const Domain domain = domain_of(event, of_set);
  if (domain == Domain{}) {
    site.fail(PapiErrc::invalid_domain,
              {event.name, " is counted in no domain, and would read 0. Drop :u=0, or add :k"});
  }
  if (event.in_kernel && !domain_includes(domain, Domain::kernel)) {
    site.fail(PapiErrc::invalid_domain,
              {event.name, " happens in the kernel, and would read 0. Drop :k=0"});
  }
}

}  // namespace papiary::detail
