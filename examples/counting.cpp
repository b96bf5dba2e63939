// Counts the page faults of filling fresh memory.

#include <iostream>
#include <papiary/papi/event_set.hpp>
#include <vector>

#include "skip.hpp"

int main() try {
  papiary::EventSet set{"perf::TASK-CLOCK", "perf::PAGE-FAULTS"};

  std::vector<char> memory;
  const papiary::Counts counts = set.measure([&] { memory.assign(1'000'000, 'x'); });

  std::cout << counts << '\n';
  std::cout << counts["task-clock"] / counts["page-faults"] << " ns for each fault\n";
} catch (const papiary::PapiError& error) {
  return skip_or_fail(error);
}
