// Compiles as it is. Each macro swaps one line for its wrong twin, which must not compile.
// The comment beside it matches the reason, in GCC's words and in Clang's.

#include "papiary/papi/component_options.hpp"
#include "papiary/papi/library_options.hpp"
#include "papiary/papi/overflow.hpp"

namespace opt = papiary::opt;

void use(papiary::EventSet& set, const papiary::Component& component) {
#if defined(SET_OPTION_ON_A_COMPONENT)  // does not match|could not match
  component.set(opt::domain, papiary::Domain::user);
#elif defined(READ_ONLY_COMPONENT_OPTION)  // (satisfaction of|because) .*Writable
  component.set(opt::max_hardware_counters, 4);
#elif defined(GRANULARITY_FOR_A_DOMAIN)    // (satisfaction of|because) .*ValueFor
  component.set(opt::default_domain, papiary::Granularity::thread);
#elif defined(C_CONSTANT_FOR_A_DOMAIN)     // (satisfaction of|because) .*ValueFor
  component.set(opt::default_domain, PAPI_DOM_USER);
#else
  component.set(opt::default_domain, papiary::Domain::user);
#endif

#if defined(COMPONENT_OPTION_ON_A_SET)  // does not match|could not match
  static_cast<void>(set.get(opt::default_domain));
#elif defined(WRITE_ONLY_OPTION)  // (satisfaction of|because) .*Readable
  static_cast<void>(set.get(opt::data_range));
#else
  static_cast<void>(set.get(opt::domain));
#endif

#if defined(TEXT_FOR_A_BOOL)  // (satisfaction of|because) .*ValueFor
  set.set(opt::inherit, "no");
#else
  set.set(opt::inherit, false);
#endif

#if defined(SET_OPTION_ON_THE_LIBRARY)  // does not match|could not match
  papiary::library::set(opt::multiplex, papiary::Multiplex::kernel);
#elif defined(READ_ONLY_LIBRARY_OPTION)  // (satisfaction of|because) .*Writable
  papiary::library::set(opt::clock_rate, 3000);
#elif defined(NUMBER_FOR_A_DURATION)     // (satisfaction of|because) .*ValueFor
  papiary::library::set(opt::multiplex_interval, 5);
#else
  papiary::library::set(opt::multiplex_interval, std::chrono::milliseconds{5});
#endif

#if defined(HANDLER_THAT_MAY_THROW)  // is_nothrow_invocable.*false
  const papiary::Overflow overflow{set, "event", 1, [](const papiary::OverflowSample&) {}};
#else
  const papiary::Overflow overflow{set, "event", 1, [](const papiary::OverflowSample&) noexcept {}};
#endif
}
