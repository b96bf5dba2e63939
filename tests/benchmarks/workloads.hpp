#pragma once

// The regions and reports that are measured.

#include <algorithm>
#include <ostream>
#include <random>
#include <string>
#include <vector>

#include "papiary/profile.hpp"

namespace papiary::test {

/// Names in a fixed random order.
inline std::vector<std::string> region_names(std::size_t count) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < count; ++i) names.push_back("region " + std::to_string(i));
  std::ranges::shuffle(names, std::mt19937{1});
  return names;
}

inline Profiler profiler_with(std::size_t regions) {
  Profiler profiler;
  for (const std::string& name : region_names(regions)) const Region region = profiler.region(name);
  return profiler;
}

class Discard : private std::streambuf, public std::ostream {
 public:
  Discard() : std::ostream{this} {}

 private:
  std::streamsize xsputn(const char* /*text*/, std::streamsize size) override { return size; }
};

/// Calls `measure(name, step)`, where `step(profiler, report)` is report() or one of the writers.
template <class Measure>
void for_each_output(Measure measure) {
  static Discard out;
  measure("report", [](const Profiler& profiler, const Report&) { (void)profiler.report(); });
  measure("write_table", [](const Profiler&, const Report& report) { write_table(out, report); });
  measure("write_json", [](const Profiler&, const Report& report) { write_json(out, report); });
  measure("write_csv", [](const Profiler&, const Report& report) { write_csv(out, report); });
  measure("write_folded", [](const Profiler&, const Report& report) { write_folded(out, report); });
  measure("write_html", [](const Profiler&, const Report& report) { write_html(out, report); });
  measure("flat table",
          [](const Profiler&, const Report& report) { write_table(out, report, {.flat = true}); });
  measure("compare", [](const Profiler&, const Report& report) {
    write_table(out, papiary::compare(report, report));
  });
}

}  // namespace papiary::test
