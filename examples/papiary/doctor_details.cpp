// For `doctor --details`: what each group, component and event gives on this machine.

#include <iostream>
#include <map>
#include <papiary/papi.hpp>
#include <string>
#include <vector>

#include "doctor.hpp"

namespace command {
namespace {

namespace opt = papiary::opt;

void print_group(const char* group) {
  const GroupTrial trial = try_group(group);
  std::cout << "  " << group << " gives " << (trial.gives.empty() ? "nothing" : trial.gives)
            << '\n';
  for (const std::string& lack : trial.lacks) print_wrapped("    ", lack);
}

// Being listed says little, so each event is really opened.
void print_events(const char* kind, const std::vector<papiary::EventInfo>& events) {
  struct Refusal {
    int count = 0;
    std::string example;
  };
  std::string open;
  std::map<std::error_code, Refusal> refusals;
  for (const papiary::EventInfo& event : events) {
    const papiary::Availability availability = papiary::probe(event.name);
    if (availability) {
      papiary::detail::add_to_list(open, " ", event.name);
    } else if (Refusal& refusal = refusals[availability.code()]; refusal.count++ == 0) {
      refusal.example = availability.reason();
    }
  }
  std::cout << "  " << kind << " that open:" << (open.empty() ? " none\n" : "\n");
  if (!open.empty()) print_wrapped("    ", open);
  for (const auto& [cause, refusal] : refusals) {
    std::cout << "  " << refusal.count << " do not: " << cause.message() << ". For one:\n";
    print_wrapped("    ", refusal.example);
  }
}

void print_component(const papiary::Component& component) try {
  const papiary::ComponentInfo info = component.get(opt::component_info);
  std::cout << '\n' << info.name << ": " << info.description << '\n';
  const std::vector<papiary::EventInfo> natives = papiary::native_events(component);
  if (natives.empty()) return;
  std::cout << "  " << component.get(opt::max_hardware_counters) << " counters, "
            << component.get(opt::max_multiplex_counters) << " when multiplexed; domain "
            << to_string(component.get(opt::default_domain)) << " of " << to_string(info.domains)
            << "; granularity " << to_string(component.get(opt::default_granularity)) << '\n';
  if (component == papiary::Component::cpu()) {
    // On a hybrid CPU this tells of the cores that events miss.
    print_wrapped("  ", "PAPI_TOT_INS: " + papiary::describe("PAPI_TOT_INS").description);
    print_events("Presets", papiary::presets());
  }
  print_events("Native events", natives);
} catch (const papiary::PapiError& error) {
  print_wrapped("  ", error.message());
}

}  // namespace

void print_details() {
  std::cout << "\nGroups, as in PAPI_EVENTS=cpu,cache\n";
  for (const char* const group : event_groups) print_group(group);
  for (const papiary::Component& component : papiary::components()) print_component(component);
}

}  // namespace command
