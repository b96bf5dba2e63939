// Usage: serial_program SCENARIO
// A program with known work on several threads, and no profiler.

#include <omp.h>

#include <csignal>
#include <string_view>
#include <thread>

#include "papiary/annotate.hpp"
#include "support/work.hpp"

void touch_on_early_thread(long long pages);

int main(int /*argc*/, char** argv) {
  using papiary::test::touch_pages;
  const std::string_view scenario = argv[1];
  if (scenario == "openmp") {
    const auto region = papiary::region("loop");
#pragma omp parallel num_threads(4)
    touch_pages(5000);
  } else if (scenario == "uneven") {
#pragma omp parallel num_threads(4)
    {
      const auto region = papiary::region("work");
      usleep(omp_get_thread_num() == 3 ? 500'000 : 100'000);
    }
  } else if (scenario == "threads") {
    touch_pages(5000);
    std::thread{touch_pages, 5000}.join();
    std::thread{[] { std::thread{touch_pages, 5000}.join(); }}.join();
    touch_on_early_thread(5000);
  } else if (scenario == "terminated") {
    std::raise(SIGTERM);
  }
}
