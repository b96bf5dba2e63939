#pragma once

// Makes the readings of one run right, for a component whose own are not `Reading::exact`.

#include <dlfcn.h>
#include <papi.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <memory>
#include <mutex>
#include <vector>

#include "papiary/detail/quiet_thread.hpp"
#include "papiary/papi/detail/runtime/signals.hpp"
#include "papiary/papi/detail/runtime/site.hpp"
#include "papiary/papi/detail/sets/direct_sources.hpp"
#include "papiary/papi/detail/sets/raw_value.hpp"
#include "papiary/papi/detail/sets/recipe.hpp"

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

// The component appio has a write of its own, which the shared library of PAPI 7.0 does not export.
inline bool papi_sees_io_calls() noexcept {
  const bool linked_in = is_in_papi(reinterpret_cast<const void*>(papi_sees_io_calls));
  return linked_in || is_in_papi(dlsym(RTLD_DEFAULT, "write"));
}

// Throws for an event that PAPI would open, and then read as 0 or as junk.
inline void require_readable(const Site& site, const EventRecord& record) {
  direct_source(site, record);
  if (record.name.starts_with("appio:::") && !papi_sees_io_calls()) {
    site.fail(PapiErrc::not_supported,
              {record.name,
               " would read 0, because the program's calls of read and write do not go "
               "through this PAPI. Link libpapi.a, or count io:::rchar and io:::wchar"});
  }
}

class Corrector {
 public:
  // Comes before PAPI_start of the set `id`, so that nothing can fail after it.
  Corrector(const Call& call, SetNumber id, const Recipe& recipe)
      : id_{id}, spare_(recipe.events.size()) {
    const ComponentTraits& traits = traits_of(recipe.component);
    for (const Event& event : recipe.events) {
      const EventRecord& record = record_of(event);
      readable_ = readable_ && why_single_read(traits, record.kind).empty();
      // A program's own counters may go down, and so may estimates.
      const bool rises = record.kind == Kind::sum && record.counter == nullptr &&
                         recipe.multiplex == Multiplex::off;
      events_.push_back({direct_source(call, record), record.type, rises});
      needs_papi_ = needs_papi_ || !events_.back().source || record.counter != nullptr;
    }
    if (traits.reading == Reading::wrapping && recipe.has(Kind::sum)) {
      // A counter of energy wraps within minutes, and nobody else may read it for hours.
      const auto tick = [](void* self) {
        Corrector& corrector = *static_cast<Corrector*>(self);
        if (corrector.started_) corrector.read(corrector.spare_.data());
      };
      ticker_ = std::make_unique<Ticker>(call, tick, this);
    }
  }

  int read(long long* values) noexcept {
    started_ = true;
    return readable_ ? correct(needs_papi_ ? PAPI_read : nullptr, values) : PAPI_ENOSUPP;
  }

  // PAPI_stop is called whatever else fails.
  int stop(long long* values) noexcept {
    ticker_.reset();
    return correct(PAPI_stop, values);
  }

 private:
  struct Watched {
    std::unique_ptr<DirectSource> source;
    DataType type;
    bool rises;
    double last = 0;
  };

  int correct(int (*function)(int, long long*), long long* values) noexcept {
    const NoCancellation whole;
    const std::lock_guard lock{mutex_};
    if (const int status = function != nullptr ? function(id_.get(), values) : PAPI_OK)
      return status;
    for (Watched& event : events_) {
      long long& value = *values++;
      if (event.source && !event.source->read(value)) return PAPI_ESYS;
      const double now = to_double(value, event.type);
      fell_ = fell_ || (event.rises && now < event.last);
      event.last = now;
    }
    return fell_ ? PAPI_ECLOST : PAPI_OK;
  }

  SetNumber id_;
  bool readable_ = true;
  bool needs_papi_ = false;
  bool fell_ = false;  // Somebody has cleared a counter, so no later difference can be trusted.
  std::atomic<bool> started_{false};  // Before the first read, the ticker must not read.
  std::vector<Watched> events_;
  std::vector<long long> spare_;
  std::mutex mutex_;                // Between the ticker and the set's thread.
  std::unique_ptr<Ticker> ticker_;  // Last, so that it ends first.
};

}  // namespace papiary::detail
