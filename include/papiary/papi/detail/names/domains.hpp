#pragma once

// The privilege levels in which an event of the CPU is really counted.

#include <string>
#include <string_view>

#include "papiary/papi/detail/names/spelling.hpp"
#include "papiary/papi/settings.hpp"

namespace papiary::detail {

// An event's own qualifiers override the domain of its set, level by level.
inline Domain domain_of(std::string_view event, Domain of_set) {
  if (is_kernel_clock(event)) return Domain::user | Domain::kernel;  // It ticks in any domain.
  Domain domain{};
  const auto take = [&](std::string_view key, Domain level) {
    const std::string_view value = qualifier_of(event, key);
    if (value.empty() ? domain_includes(of_set, level) : is_on(value)) {
      domain |= level;
    }
  };
  take(":u=", Domain::user);
  take(":k=", Domain::kernel);
  take(":h=", Domain::supervisor);
  return domain;
}

// Throws for an event that opens in a set of this domain, and then always reads 0.
inline void require_countable_domain(const Site& site, std::string_view event, Domain of_set) {
  const Domain domain = domain_of(event, of_set);
  if (domain_includes(domain, Domain::kernel)) return;
  if (domain == Domain{}) {
    site.fail(PapiErrc::invalid_domain,
              {event, " is counted in no domain, and would read 0. Drop :u=0, or add :k"});
  }
  std::string_view rest = without_prefixes(event);
  const std::string_view base = take_until(rest, ":");
  if (event.starts_with("perf::") &&
      (base == "CS" || base.ends_with("SWITCHES") || base.ends_with("MIGRATIONS"))) {
    site.fail(PapiErrc::invalid_domain,
              {event, " happens in the kernel, and would read 0 in the domain ", to_string(domain),
               ". Write :k after it, or add Domain::kernel to the domain"});
  }
}

}  // namespace papiary::detail
