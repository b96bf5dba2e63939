// The reports of real runs that release 0.3 wrote.

#include <fstream>
#include <nlohmann/json.hpp>

#include "papiary/profile/csv.hpp"
#include "papiary/profile/merge.hpp"
#include "papiary/profile/read_json.hpp"
#include "reports/helpers.hpp"

BOOST_AUTO_TEST_SUITE(reports_of_release_0_3)

using namespace papiary;
using namespace papiary::test;

std::ifstream stored_file(const std::string& name) {
  std::ifstream file{STORED_REPORTS "/0.3/" + name};
  BOOST_TEST_REQUIRE(file.is_open());
  return file;
}

Report stored_report(const std::string& stem) {
  std::ifstream file = stored_file(stem + ".json");
  return read_json(file);
}

// A later release may write more members.
void expect_all_members_of(const std::string& stem, const Report& report) {
  const auto stored = nlohmann::json::parse(stored_file(stem + ".json")).flatten();
  const auto written = nlohmann::json::parse(json_of(report));
  for (const auto& [path, value] : stored.items()) {
    const nlohmann::json::json_pointer member{path};
    BOOST_TEST((written.contains(member) && written[member].flatten()[""] == value), stem << path);
  }
}

// A later release may write more rows, and more columns at the end of each.
void expect_all_rows_of(const std::string& stem, const Report& report) {
  std::ostringstream csv;
  write_csv(csv, report);
  const std::string written = '\n' + csv.str();
  std::ifstream stored = stored_file(stem + ".csv");
  for (std::string row; std::getline(stored, row);) {
    const std::string start = '\n' + std::string{detail::trimmed(row)};
    BOOST_TEST(written.find(start) != written.npos, stem << ": " << row);
  }
}

BOOST_AUTO_TEST_CASE(they_are_read_and_written_again_whole) {
  for (const char* const stem : {"job", "command", "serial", "killed"}) {
    expect_all_members_of(stem, stored_report(stem));
    expect_all_rows_of(stem, stored_report(stem));
  }
}

BOOST_AUTO_TEST_CASE(the_parts_of_a_killed_job_are_read_whole_and_merge_as_they_did) {
  std::vector<Report> parts;
  for (const char* const stem : {"killed.partial-0", "killed.partial-1"}) {
    expect_all_members_of(stem, parts.emplace_back(stored_report(stem)));
  }
  expect_all_members_of("killed", derive(merge(parts)));
}

BOOST_AUTO_TEST_CASE(their_figures_are_found_under_the_same_paths) {
  const auto sum = [](const char* stem, std::initializer_list<std::string_view> path,
                      const char* metric) {
    return stored_report(stem).find(path, metric).value().sum;
  };
  BOOST_TEST(sum("job", {"step", "exchange_halo", "MPI_Sendrecv"}, "calls") == 400);
  BOOST_TEST(sum("command", {"(whole run)", "MPI_Allreduce"}, "bytes_sent") == 1600);
  BOOST_TEST(sum("killed", {"(whole run)", "step", "read_mesh"}, "calls") == 1);
  BOOST_TEST(within(sum("serial", {"(whole run)"}, "time"), 0.1, 0.2));
  BOOST_TEST(stored_report("command").efficiency().value().busiest_rank == 1);
}

// Of its 579 ms, MPI_Init took 42.4, and the ranks had 285 and 577 outside MPI's calls.
BOOST_AUTO_TEST_CASE(their_efficiency_is_without_the_start_up) {
  const Report stored = stored_report("command");
  const double balance = (285.19 + 576.95 - 2 * 42.38) / 2 / (576.95 - 42.38);
  BOOST_TEST(stored.efficiency().value().load_balance == balance,
             boost::test_tools::tolerance(1e-4));
  std::istringstream again{json_of(stored)};
  BOOST_TEST((read_json(again).efficiency() == stored.efficiency()));
}

BOOST_AUTO_TEST_CASE(their_regions_get_their_kinds) {
  const auto kinds_in = [](const char* stem) {
    std::string kinds;
    for (const RegionResult& region : stored_report(stem).regions())
      kinds += detail::text_of(region.kind) + ' ';
    return kinds;
  };
  BOOST_TEST(kinds_in("job") == "root work work work mpi_call work ");
  BOOST_TEST(kinds_in("command") == "root mpi_start mpi_call ");
}

BOOST_AUTO_TEST_SUITE_END()
