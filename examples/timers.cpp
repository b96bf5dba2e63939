// PAPI's clocks, the process's memory and the machine's devices. None of them needs a counter.

#include <chrono>
#include <iostream>
#include <papiary/papi.hpp>
#include <thread>

int main() {
  // A component that is not needed can be kept from starting, before anything else uses PAPI.
  papiary::library::disable_component("perf_event_uncore");

  const auto real = papiary::RealClock::now();
  const auto cpu = papiary::VirtualClock::now();
  const long long cycles = papiary::real_cycles();
  std::this_thread::sleep_for(std::chrono::milliseconds{20});

  using Milliseconds = std::chrono::duration<double, std::milli>;
  std::cout << "A sleep took " << Milliseconds{papiary::RealClock::now() - real}.count() << " ms, "
            << papiary::real_cycles() - cycles << " cycles and "
            << Milliseconds{papiary::VirtualClock::now() - cpu}.count() << " ms of CPU time\n";
  std::cout << papiary::memory_usage().resident / 1024 << " KiB are resident\n";

  try {
    for (const papiary::DeviceGroup& group : papiary::devices()) {
      for (const papiary::Device& device : group.devices) {
        std::cout << group.vendor << ": " << device.name << '\n';
        for (const auto& [name, value] : device.attributes) {
          std::cout << "  " << name << ' ' << value << '\n';
        }
      }
    }
  } catch (const papiary::PapiError& error) {
    std::cout << error.message() << '\n';
  }
}
