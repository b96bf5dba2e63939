#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <cerrno>

#include "papiary/detail/quiet_thread.hpp"
#include "papiary/papi/detail/runtime/site.hpp"

namespace papiary::detail {

// While a Ticker lives, a thread calls `tick(subject)` ten times a second.
class Ticker {
 public:
  Ticker(const Site& site, void (*tick)(void*), void* subject) : tick_{tick}, subject_{subject} {
    sem_init(&ending_, 0, 0);
    const int error = errno = start_quiet_thread(thread_, run, this);
    if (error != 0) site.fail(PAPI_ESYS, "pthread_create");
  }
  Ticker(const Ticker&) = delete;
  Ticker& operator=(const Ticker&) = delete;

  ~Ticker() {
    if (process_ != getpid()) return;  // A forked child does not have the thread.
    sem_post(&ending_);
    pthread_join(thread_, nullptr);
  }

 private:
  static void* run(void* self) {
    constexpr long long interval = 100'000'000;
    Ticker& ticker = *static_cast<Ticker*>(self);
    while (!wait_for_post(ticker.ending_, interval)) ticker.tick_(ticker.subject_);
    return nullptr;
  }

  void (*tick_)(void*);
  void* subject_;
  pid_t process_ = getpid();
  pthread_t thread_{};
  sem_t ending_{};
};

}  // namespace papiary::detail
