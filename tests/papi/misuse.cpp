// Compiles as it is. Each macro swaps one line for its wrong twin, which must not compile.

#include "papiary/papi/component_options.hpp"
#include "papiary/papi/library_options.hpp"
#include "papiary/papi/overflow.hpp"

namespace opt = papiary::opt;

void use(papiary::EventSet& set, const papiary::Component& component) {
#if defined(SET_OPTION_ON_A_COMPONENT)
  component.set(opt::domain, papiary::Domain::user);
#elif defined(READ_ONLY_COMPONENT_OPTION)
  component.set(opt::max_hardware_counters, 4);
#elif defined(GRANULARITY_FOR_A_DOMAIN)
  component.set(opt::default_domain, papiary::Granularity::thread);
#elif defined(C_CONSTANT_FOR_A_DOMAIN)
  component.set(opt::default_domain, PAPI_DOM_USER);
#else
  component.set(opt::default_domain, papiary::Domain::user);
#endif

#if defined(COMPONENT_OPTION_ON_A_SET)
  static_cast<void>(set.get(opt::default_domain));
#elif defined(WRITE_ONLY_OPTION)
  static_cast<void>(set.get(opt::data_range));
#else
  static_cast<void>(set.get(opt::domain));
#endif

#if defined(TEXT_FOR_A_BOOL)
  set.set(opt::inherit, "no");
#else
  set.set(opt::inherit, false);
#endif

#if defined(SET_OPTION_ON_THE_LIBRARY)
  papiary::library::set(opt::multiplex, papiary::Multiplex::kernel);
#elif defined(READ_ONLY_LIBRARY_OPTION)
  papiary::library::set(opt::clock_rate, 3000);
#elif defined(NUMBER_FOR_A_DURATION)
  papiary::library::set(opt::multiplex_interval, 5);
#else
  papiary::library::set(opt::multiplex_interval, std::chrono::milliseconds{5});
#endif

#if defined(HANDLER_THAT_MAY_THROW)
  const papiary::Overflow overflow{set, "event", 1, [](const papiary::OverflowSample&) {}};
#else
  const papiary::Overflow overflow{set, "event", 1, [](const papiary::OverflowSample&) noexcept {}};
#endif
}
