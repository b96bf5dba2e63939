// A library whose constructors run before those of the preloaded core. They start a thread, as
// OpenBLAS does, and before that may set a signal's handler, as UCX does.

#include <csignal>
#include <cstdlib>
#include <future>

#include "support/work.hpp"

namespace {

[[gnu::constructor(101)]] void handle_early_signal() {
  if (const char* const number = std::getenv("EARLY_SIGNAL"))
    std::signal(std::atoi(number), [](int /*number*/) { std::_Exit(7); });
}

struct Worker {
  std::promise<long long> pages;
  std::future<void> done = std::async(std::launch::async, [wanted = pages.get_future()]() mutable {
    if (wanted.wait_for(std::chrono::minutes{1}) == std::future_status::ready)
      papiary::test::touch_pages(wanted.get());
  });
};

Worker* const worker = new Worker;

}  // namespace

void touch_on_early_thread(long long pages) {
  worker->pages.set_value(pages);
  worker->done.wait();
}
