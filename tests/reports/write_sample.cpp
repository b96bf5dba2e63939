// Usage: write_sample json|csv|folded|html [full|threads] <NAMES
// Writes the sample report, with a region for each name. A byte 0x1e ends each.

#include <iostream>

#include "papiary/profile/csv.hpp"
#include "papiary/profile/derive.hpp"
#include "papiary/profile/folded.hpp"
#include "papiary/profile/html.hpp"
#include "papiary/profile/json.hpp"
#include "profile/sample.hpp"

int main(int argc, char** argv) {
  std::vector<std::string> names;
  for (std::string name; std::getline(std::cin, name, '\x1e');) names.push_back(name);
  const std::string kind = argc > 2 ? argv[2] : "";
  papiary::Report report = papiary::test::sample_report(names);
  if (kind == "full") report = papiary::derive(papiary::test::full_sample_report(names));
  if (kind == "threads") report = papiary::derive(papiary::test::threads_sample_report(names));
  const std::string format = argv[1];
  if (format == "json") papiary::write_json(std::cout, report);
  if (format == "csv") papiary::write_csv(std::cout, report);
  if (format == "html") papiary::write_html(std::cout, report);
  if (format == "folded") papiary::write_folded(std::cout, report);
}
