// Reads the options of the CPU component, and changes one for a scope.

#include <chrono>
#include <iostream>
#include <papiary/papi.hpp>
#include <thread>

namespace opt = papiary::opt;

int main() {
  const auto cpu = papiary::Component::cpu();
  std::cout << cpu.name() << ": " << cpu.get(opt::component_info).description << '\n'
            << "  hardware counters:   " << cpu.get(opt::max_hardware_counters) << '\n'
            << "  multiplexed events:  " << cpu.get(opt::max_multiplex_counters) << '\n'
            << "  default domain:      " << to_string(cpu.get(opt::default_domain)) << '\n'
            << "  default granularity: " << to_string(cpu.get(opt::default_granularity)) << '\n';

  try {
    // A context switch happens in the kernel, so the default domain never sees one.
    const auto restore = cpu.scoped(opt::default_domain, papiary::Domain::kernel);
    papiary::EventSet set{"perf::CONTEXT-SWITCHES"};
    const papiary::Counts counts = set.measure([] {
      for (int i = 0; i < 20; ++i) std::this_thread::sleep_for(std::chrono::milliseconds{1});
    });
    std::cout << "In the kernel domain, 20 sleeps made " << counts[0] << " context switches\n";
  } catch (const papiary::PapiError& error) {
    std::cout << "Context switches cannot be counted here. " << error.message() << '\n';
  }
  std::cout << "The default domain is still " << to_string(cpu.get(opt::default_domain)) << '\n';
}
