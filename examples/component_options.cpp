// Reads the options of the CPU component, and changes one for a scope.

#include <fstream>
#include <iostream>
#include <memory>
#include <papiary/papi.hpp>

namespace opt = papiary::opt;

int main() {
  const auto cpu = papiary::Component::cpu();
  std::cout << cpu.get(opt::component_info) << '\n'
            << "  hardware counters:   " << cpu.get(opt::max_hardware_counters) << '\n'
            << "  multiplexed events:  " << cpu.get(opt::max_multiplex_counters) << '\n'
            << "  default domain:      " << cpu.get(opt::default_domain) << '\n'
            << "  default granularity: " << cpu.get(opt::default_granularity) << '\n';

  try {
    // The default domain leaves out the faults inside a system call, such as those of this `read`.
    const auto restore = cpu.scoped(opt::default_domain, papiary::Domain::kernel);
    papiary::EventSet set{"perf::PAGE-FAULTS"};
    constexpr std::streamsize size = 1'000'000;
    const auto untouched = std::make_unique_for_overwrite<char[]>(size);
    std::ifstream zeros{"/dev/zero"};
    const papiary::Counts counts = set.measure([&] { zeros.read(untouched.get(), size); });
    std::cout << "In the kernel domain, reading a megabyte made " << counts[0] << " page faults\n";
  } catch (const papiary::PapiError& error) {
    std::cout << "The kernel cannot be counted here. " << error.message() << '\n';
  }
  std::cout << "The default domain is still " << cpu.get(opt::default_domain) << '\n';
}
