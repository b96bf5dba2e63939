// A library that starts a thread before the recorder's constructor runs, as OpenBLAS does.

#include <future>

#include "support/work.hpp"

namespace {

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
