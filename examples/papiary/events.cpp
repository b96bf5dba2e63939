// Searches the events, and tells whether each opens here.

#include <algorithm>
#include <iostream>
#include <papiary/papi.hpp>
#include <papiary/papi/detail/names/spelling.hpp>

#include "verbs.hpp"

namespace command {
namespace {

using papiary::detail::lower_case;

// A component that is disabled has no events. `doctor --details` says why.
template <class List>
void append(std::vector<papiary::EventInfo>& events, List list) {
  try {
    for (papiary::EventInfo& event : list()) events.push_back(std::move(event));
  } catch (const papiary::PapiError&) {  // NOLINT(bugprone-empty-catch): see above.
  }
}

}  // namespace

void events(const Words& words) {
  std::vector<papiary::EventInfo> all;
  append(all, [] { return papiary::presets(); });
  for (const papiary::Component& component : papiary::components())
    append(all, [&] { return papiary::native_events(component); });

  int found = 0;
  int open = 0;
  for (const papiary::EventInfo& event : all) {
    const std::string text = lower_case(event.name + ' ' + event.description);
    const auto is_there = [&](const std::string& word) {
      return text.find(lower_case(word)) != text.npos;
    };
    if (!std::ranges::all_of(words, is_there)) continue;
    const papiary::Availability availability = papiary::probe(event.name);
    ++found;
    open += availability ? 1 : 0;
    std::cout << event.name
              << (availability ? ": opens"
                               : ": does not open (" + availability.code().message() + ")")
              << "\n    " << event.description << '\n';
  }
  std::cout << found << " of " << all.size() << " events match, and " << open
            << " of those open here";
  std::cout << (found > 0 && open == found
                    ? "\n"
                    : ". `papiary doctor --details` tells why others do not\n");
}

}  // namespace command
