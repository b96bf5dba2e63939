// Finds the code in which the time goes, with a sample for each millisecond of CPU time.

#include <iostream>
#include <papiary/papi/sampler.hpp>

#include "skip.hpp"

namespace {

[[gnu::noinline]] void hot_loop() {
  volatile double sum = 0;
  for (int i = 1; i < 50'000'000; ++i) sum = sum + 1.0 / i;
}

}  // namespace

int main() try {
  papiary::EventSet set{"perf::TASK-CLOCK"};
  const papiary::Sampler sampler{set, "perf::TASK-CLOCK", 1'000'000, {.bucket_bytes = 32}};
  set.measure(hot_loop);

  std::cout << "hot_loop starts at " << reinterpret_cast<const void*>(hot_loop) << '\n';
  for (const papiary::SampleBucket& bucket : sampler.histogram()) {
    std::cout << bucket.range.begin << ": " << bucket.samples << " samples\n";
  }
  std::cout << sampler.outside() << " samples fell outside the program's own code\n";
} catch (const papiary::PapiError& error) {
  return skip_or_fail(error);
}
