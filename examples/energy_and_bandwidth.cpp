// The energy and the memory traffic of the whole node during a loop, where the machine tells them.
// Both usually need root, or perf_event_paranoid at 0.

#include <iostream>
#include <papiary/profile.hpp>
#include <vector>

int main() {
  std::vector<double> from(8'000'000, 1.0);
  std::vector<double> to(from.size());

  // The groups find the node's packages and memory controllers.
  const papiary::Profiler profiler{"energy", "memory"};
  {
    const papiary::Region region = profiler.region("copy");
    for (int round = 0; round < 4; ++round) {
      to = from;
      from = to;
    }
  }

  const papiary::Report report = papiary::derive(profiler.report());
  const double seconds = report.find("copy", "time").value_or(papiary::Statistic{}).max;
  if (const auto watts = report.find("copy", "watts")) {
    std::cout << "Energy: " << watts->mean() * seconds << " J, " << watts->mean() << " W\n";
  }
  if (const auto bandwidth = report.find("copy", "bandwidth")) {
    const double rate = bandwidth->mean() / 1e9;
    std::cout << "Memory: " << rate * seconds << " GB, " << rate << " GB/s\n";
  }
  for (const papiary::Problem& problem : report.problems()) std::cout << problem.message << '\n';
}
