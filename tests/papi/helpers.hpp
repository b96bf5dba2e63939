#pragma once

#include <future>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "papiary/papi.hpp"
#include "support/checks.hpp"
#include "support/machine.hpp"
#include "support/work.hpp"

namespace papiary::test {

/// Whether `function` throws a PapiError with this cause whose message has these words.
template <class Function>
Verdict refuses(PapiErrc cause, std::string_view words, Function&& function) {
  const auto error = thrown_by<PapiError>(function);
  Verdict verdict = says(error, words);
  if (error.code() != cause) verdict = false;
  return verdict;
}

/// The harness adds faults of its own: first calls, new stack pages and the sanitizers' memory.
template <class Number>
Verdict about(Number counted, long long expected) {
  const auto least = static_cast<double>(expected);
  return within(counted, least, least + 95);
}

/// The same for a count less its overhead, whose own faults vary from call to call under ASan.
inline Verdict about_net(double counted, long long expected) {
  return about(counted, expected - 5);
}

/// A set of the application's own, on the C interface.
inline int raw_set() {
  int set = PAPI_NULL;
  BOOST_REQUIRE(PAPI_create_eventset(&set) == PAPI_OK);
  BOOST_REQUIRE(PAPI_add_named_event(set, faults) == PAPI_OK);
  return set;
}

inline long long raw_count(int set, int pages) {
  long long count = -1;
  PAPI_start(set);
  touch_pages(pages);
  PAPI_stop(set, &count);
  return count;
}

/// The counts of an attached set that a monitoring thread runs while this one calls `work`.
Counts watched_from_another_thread(EventSet& set, auto work) {
  std::promise<void> started;
  std::promise<void> worked;
  Counts counts;
  std::thread monitor{[&] {
    set.start();
    started.set_value();
    worked.get_future().wait();
    counts = set.stop();
  }};
  started.get_future().wait();
  work();
  worked.set_value();
  monitor.join();
  return counts;
}

/// What `<<` makes of the values.
std::string printed(const auto&... values) {
  std::ostringstream text;
  (text << ... << values);
  return text.str();
}

inline std::string names_of(std::span<const Event> events) {
  std::string names;
  for (const Event& event : events) names += (names.empty() ? "" : " ") + event.name();
  return names;
}

/// Applies the cure that people find for an unknown CPU. PAPI must not have started.
inline void force_another_pmu() {
  unsetenv("LIBPFM_DISABLED_PMUS");
#ifdef __aarch64__
  setenv("LIBPFM_FORCE_PMU", "arm_ac53", 1);
#else
  setenv("LIBPFM_FORCE_PMU", "amd64_fam15h_interlagos", 1);
#endif
}

/// Only PAPI multiplexes in software.
inline std::vector<Multiplex> ways_to_multiplex() {
  if (!papi_counts()) return {Multiplex::kernel};
  return {Multiplex::kernel, Multiplex::software};
}

/// More spellings of one hardware event than any CPU has counters.
inline std::vector<std::string> twelve_instruction_counters() {
  std::vector<std::string> names;
  for (const std::string event : {"perf::INSTRUCTIONS", "perf::PERF_COUNT_HW_INSTRUCTIONS"}) {
    for (const char* user : {"", ":u=1", ":u=1:k=0", ":k=0:u=1", ":u=1:mh=1", ":mh=1:u=1"}) {
      names.push_back(event + user);
    }
  }
  return names;
}

}  // namespace papiary::test
