// std::format gives the text of `<<`. A standard library without <format> skips this.

#include <iostream>
#include <papiary/papi.hpp>
#include <papiary/profile.hpp>
#include <sstream>

#include "../../compatibility/faults.hpp"

#ifdef __cpp_lib_format

// A program may have had a formatter before papiary did.
template <>
struct std::formatter<papiary::Multiplex> : std::formatter<int> {
  auto format(papiary::Multiplex /*value*/, std::format_context& context) const {
    return std::formatter<int>::format(7, context);
  }
};

template <class Enum>
  requires std::is_enum_v<Enum> && requires { Enum::all_cpus; }
struct std::formatter<Enum> : std::formatter<papiary::Multiplex> {
  auto format(Enum /*value*/, std::format_context& context) const {
    return std::formatter<papiary::Multiplex>::format({}, context);
  }
};

bool formats_as_it_prints(const auto& value) {
  std::ostringstream printed;
  printed << value;
  return !printed.view().empty() && std::format("{}", value) == printed.view();
}

int main() {
  using papiary::Domain;
  require(std::format("{:.>13}|{:7}|", Domain::user | Domain::kernel, papiary::EventScope::node) ==
          "..user+kernel|node   |");
  require(std::format("{}{}", papiary::Multiplex::off, papiary::Granularity::thread) == "77");
  require(formats_as_it_prints(papiary::PapiErrc::no_event));
  require(formats_as_it_prints(papiary::Report{}));
  if (!can_count()) return 77;

  require(std::format("{}", papiary::Event{"page-faults"}) == faults);
  require(formats_as_it_prints(papiary::EventSet{faults, task_clock}.measure(work)));
  require(formats_as_it_prints(papiary::measure_repeatedly(faults, work, {.repeats = 1})));
}

#else

int main() {
  std::cout << "SKIPPED: this standard library has no <format>\n";
  return 77;
}

#endif
