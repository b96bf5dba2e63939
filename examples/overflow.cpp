// Calls a handler at every 100th page fault.

#include <atomic>
#include <iostream>
#include <papiary/papi/overflow.hpp>
#include <vector>

#include "skip.hpp"

int main() try {
  papiary::EventSet set{"perf::PAGE-FAULTS"};

  // The handler runs in a signal handler: an atomic is safe there, and std::cout is not.
  std::atomic<int> calls{0};
  const papiary::Overflow overflow{set, "perf::PAGE-FAULTS", 100,
                                   [&](const papiary::OverflowSample&) noexcept { ++calls; }};

  std::vector<char> memory;
  const papiary::Counts counts = set.measure([&] { memory.assign(2'000'000, 'x'); });
  std::cout << counts[0] << " page faults made " << calls << " calls\n";
} catch (const papiary::PapiError& error) {
  return skip_or_fail(error);
}
