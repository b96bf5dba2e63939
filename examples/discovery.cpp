// Looks an event up, and finds out which events can be counted together.

#include <iostream>
#include <papiary/papi/discovery.hpp>
#include <papiary/papi/fit_events.hpp>

#include "skip.hpp"

int main() try {
  const papiary::EventInfo clock = papiary::describe("task-clock");
  std::cout << clock.name << ", in " << clock.units << ", takes:\n";
  for (const papiary::QualifierInfo& qualifier : papiary::qualifiers(clock.name)) {
    std::cout << "  :" << qualifier.name << "  " << qualifier.description << '\n';
  }

  const papiary::EventFit fit = papiary::fit_events(
      {"PAPI_TOT_INS", "PAPI_TOT_CYC", "perf::TASK-CLOCK", "perf::PAGE-FAULTS"});
  for (const auto& events : fit.sets) {
    std::cout << "One set:";
    for (const papiary::Event& event : events) std::cout << ' ' << event.name();
    std::cout << '\n';
  }
  for (const auto& [name, availability] : fit.unavailable) {
    std::cout << "Not " << name << ": " << availability.code().message() << '\n';
  }
} catch (const papiary::PapiError& error) {
  return skip_or_fail(error);
}
