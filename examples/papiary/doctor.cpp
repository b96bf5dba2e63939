// Tells what this machine can count, and why not the rest.

#include <iostream>
#include <map>
#include <papiary/papi.hpp>
#include <papiary/profile.hpp>
#include <string>
#include <vector>

#include "verbs.hpp"

namespace opt = papiary::opt;

namespace {

void print_words(const std::string& text, const std::string& indent) {
  constexpr std::size_t width = 96;
  for (std::size_t begin = 0; begin < text.size();) {
    std::size_t end = text.size() - begin > width ? text.rfind(' ', begin + width) : text.size();
    if (end == std::string::npos || end <= begin) end = text.size();
    std::cout << indent << text.substr(begin, end - begin) << '\n';
    begin = end + 1;
  }
}

// Each group is tried alone. Together they may need multiplexing.
void print_group(const char* group) try {
  const papiary::Report counted = papiary::Profiler{{group}, {.skip_unavailable = true}}.report();
  const papiary::Report derived = papiary::derive(counted);
  std::string gives;
  for (std::size_t i = counted.metrics().size(); i < derived.metrics().size(); ++i) {
    gives += ' ' + derived.metrics()[i].name;
  }
  std::cout << "  " << group << " gives" << (gives.empty() ? " nothing" : gives) << '\n';
  for (const papiary::Problem& problem : counted.problems()) print_words(problem.message, "    ");
} catch (const papiary::PapiError& error) {
  std::cout << "  " << group << " gives nothing\n";
  print_words(std::string{error.message()}, "    ");
}

// Being listed says little, so each event is really opened.
void print_events(const char* kind, const std::vector<papiary::EventInfo>& events) {
  struct Failure {
    int count = 0;
    std::string example;
  };
  std::string open;
  std::map<std::error_code, Failure> failures;
  for (const papiary::EventInfo& event : events) {
    const papiary::Availability availability = papiary::probe(event.name);
    if (availability) {
      open += event.name + ' ';
    } else if (Failure& failure = failures[availability.code()]; failure.count++ == 0) {
      failure.example = availability.reason();
    }
  }
  std::cout << "  " << kind << " that open:" << (open.empty() ? " none\n" : "\n");
  print_words(open, "    ");
  for (const auto& [cause, failure] : failures) {
    std::cout << "  " << failure.count << " do not: " << cause.message() << ". For one:\n";
    print_words(failure.example, "    ");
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
    print_words("PAPI_TOT_INS: " + papiary::describe("PAPI_TOT_INS").description, "  ");
    print_events("Presets", papiary::presets());
  }
  print_events("Native events", natives);
} catch (const papiary::PapiError& error) {
  print_words(std::string{error.message()}, "  ");
}

}  // namespace

void command::doctor() {
  const papiary::Version version = papiary::library::get(opt::version);
  const papiary::HardwareInfo machine = papiary::library::get(opt::hardware);
  std::cout << "PAPI " << version.major << '.' << version.minor << " on " << machine.cpus << " x "
            << machine.model << (machine.virtualized ? ", in a virtual machine\n" : "\n");
  std::cout << "\nGroups, as in PAPI_EVENTS=cpu,cache\n";
  for (const char* const group : {"cpu", "cache", "branch", "flops", "memory", "energy"}) {
    print_group(group);
  }
  for (const papiary::Component& component : papiary::components()) print_component(component);
}
