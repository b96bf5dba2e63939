// Release 0.1 had none of these operators, so a program may have written its own. They still win.

#include <papiary/profile/profiler.hpp>
#include <ranges>
#include <sstream>
#include <string_view>
#include <type_traits>
#include <unordered_set>

#include "faults.hpp"

using papiary::Counts;
using papiary::Domain;
using papiary::Event;

std::ostream& operator<<(std::ostream& out, const papiary::Report& /*report*/) {
  return out << "report ";
}

std::ostream& operator<<(std::ostream& out, Domain /*domain*/) { return out << "domain "; }

template <class Stream>
Stream& operator<<(Stream& out, const Event& /*event*/) {
  out << "event ";
  return out;
}

template <class Enum>
  requires std::is_enum_v<Enum>
std::ostream& operator<<(std::ostream& out, Enum /*value*/) {
  return out << "enum ";
}

template <std::ranges::range Range>
  requires(!std::is_convertible_v<Range, std::string_view>)
std::ostream& operator<<(std::ostream& out, const Range& /*range*/) {
  return out << "range ";
}

template <class Enum>
  requires std::is_enum_v<Enum>
bool operator&(Enum a, Enum b) {
  return (static_cast<int>(a) & static_cast<int>(b)) != 0;
}

bool operator&=(Domain& a, Domain b) { return a == b; }
bool operator<(const Event& a, const Event& b) { return a.name() > b.name(); }
bool operator==(const Counts& a, const Counts& b) { return a.size() == b.size(); }
long long operator-(const Counts& a, const Counts& b) { return a[0] - b[0]; }

template <>
struct std::hash<Event> {
  std::size_t operator()(const Event& /*event*/) const noexcept { return 7; }
};

std::string early() {
  std::ostringstream out;
  out << papiary::Report{};
  return out.str();
}

// As in a unity build, the rest of papiary comes after a first use.
#include <papiary/papi.hpp>
#include <papiary/profile.hpp>

int main() {
  std::ostringstream out;
  out << papiary::Report{} << Domain::user << papiary::Multiplex::off << Counts{};
  require(early() == "report " && out.str() == "report domain enum ");
  Domain domain = Domain::all;
  have_type<bool>(domain & Domain::user);
  have_type<bool>(domain &= Domain::user);
  if (!can_count()) return 77;

  out << Event{faults};
  require(contains(out.str(), "event ") && std::hash<Event>{}(Event{faults}) == 7);
  require(Event{task_clock} < Event{faults});
  papiary::EventSet set{faults};
  const Counts none = set.measure([] {});
  const Counts some = set.measure(work);
  require(none == some);
  have_type<long long>(some - none);
}
