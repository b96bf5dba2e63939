#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <ctime>

#include "papiary/papi/detail/runtime/site.hpp"

namespace papiary::detail {

// While a Ticker lives, a thread calls `tick(subject)` ten times a second. The thread is a bare
// pthread, since <thread> and <condition_variable> are slow to compile.
class Ticker {
 public:
  Ticker(const Site& site, void (*tick)(void*), void* subject) : tick_{tick}, subject_{subject} {
    sem_init(&ending_, 0, 0);
    // The thread inherits this mask, and so takes none of the program's signals.
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &usual);
    const int error = pthread_create(&thread_, nullptr, run, this);
    pthread_sigmask(SIG_SETMASK, &usual, nullptr);
    errno = error;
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
    constexpr long second = 1'000'000'000;
    constexpr long interval = second / 10;
    Ticker& ticker = *static_cast<Ticker*>(self);
    for (timespec due{};;) {
      clock_gettime(CLOCK_REALTIME, &due);
      due.tv_sec += (due.tv_nsec + interval) / second;
      due.tv_nsec = (due.tv_nsec + interval) % second;
      if (sem_timedwait(&ticker.ending_, &due) == 0) return nullptr;
      ticker.tick_(ticker.subject_);
    }
  }

  void (*tick_)(void*);
  void* subject_;
  pid_t process_ = getpid();
  pthread_t thread_{};
  sem_t ending_{};
};

}  // namespace papiary::detail
