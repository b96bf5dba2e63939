#pragma once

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
