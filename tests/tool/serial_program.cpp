// Usage: serial_program SCENARIO
// A program with known work on several threads, and no profiler.

#include <omp.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <string_view>
#include <thread>

#include "papiary/annotate.hpp"
#include "support/work.hpp"

void touch_on_early_thread(long long pages);

namespace {

// Three steps end, and the region around them does not.
void end_in_a_region(std::string_view way) {
  const auto around = papiary::region("main");
  for (const long long pages : {1000, 1000, 3000}) {
    const auto step = papiary::region("step");
    papiary::test::touch_pages(pages);
  }
  if (way == "exit") std::exit(0);
  if (way == "exit_on_a_thread") std::thread{[] { std::exit(0); }}.join();
  if (way == "_Exit") std::_Exit(0);
  if (way == "wide") std::wcerr << L"wide\n";
  if (way == "crash") std::raise(SIGSEGV);
  if (way == "handling") std::signal(SIGTERM, [](int /*number*/) { std::exit(0); });
  if (way != "waiting" && way != "handling") return;
  std::cout << "ready " << getpid() << std::endl;  // NOLINT(performance-avoid-endl)
  sleep(30);
}

}  // namespace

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
  } else if (scenario == "warmed_up") {
    papiary::set_label("mesh", "fine");
    for (const long long pages : {10'000, 3000}) {
      papiary::reset_profile();
      const auto region = papiary::region("step");
      touch_pages(pages);
    }
    papiary::end_region("never begun");
  } else if (scenario == "fork") {
    const auto region = papiary::region("around");
    if (const pid_t child = fork()) return waitpid(child, nullptr, 0) == child ? 0 : 1;
    const auto inside = region.region("in the child");
    const auto marked = papiary::region("in the child");
  } else if (scenario == "closing") {
    for (int file = 3; file < 1024; ++file) close(file);
    const auto region = papiary::region("after");
    touch_pages(5000);
  } else if (scenario == "empty") {
    for (int i = 0; i < 100'000; ++i) const auto region = papiary::region("empty");
  } else {
    end_in_a_region(scenario);
  }
}
