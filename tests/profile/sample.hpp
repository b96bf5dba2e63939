#pragma once

// A made-up report of four ranks, in which every field of the formats has a value.

#include <string>
#include <vector>

#include "papiary/profile/report.hpp"

namespace papiary::test {

inline Report sample_report(const std::vector<std::string>& more_regions = {}) {
  const auto even = [](double each, int ranks) {
    return Statistic{each * ranks, each, each, 0, ranks};
  };
  detail::ReportData data;
  detail::RegionTree& tree = data.regions;
  tree.over = StatisticsOver::ranks;
  tree.participants = 4;
  tree.metrics[1].overhead = 5e-8;
  tree.metrics.push_back({.name = "PAPI_TOT_INS", .domain = Domain::user, .overhead = 260});
  tree.metrics.push_back({.name = "PAPI_TOT_CYC", .domain = Domain::user, .overhead = 400});
  tree.rows = {
      {"solve", 0, false, {even(1, 4), even(2, 4), even(3e9, 4), even(2e9, 4)}},
      {"sweep", 1, false, {even(100, 4), {{4, 0.5, 1.75, 2, 4}}, even(2.5e9, 4), even(1e9, 4)}},
      {"output", 1, true, {even(1, 2), even(0.25, 2), even(1234567, 1), {}}}};
  for (const std::string& name : more_regions) {
    tree.rows.push_back({name, 0, false, {even(1, 4), even(0.5, 4), {}, {}}});
  }
  data.problems = {{"could not count PAPI_TOT_CYC: \"why\"", 1, 2, ProblemKind::events}};
  data.notes = {"A note"};
  // Not `Report::from`: names may be equal, as in a stored report whose bytes were not UTF-8.
  return detail::make_report(std::move(data));
}

/// The same, with all that release 0.1 did not record.
inline Report full_sample_report(const std::vector<std::string>& more_regions = {}) {
  detail::ReportData data = detail::data_of(sample_report(more_regions));
  data.run_time = Statistic{10, 2.5, 2.5, 0, 4};
  data.mpi_share = Statistic{1, 0, 0.5, 3, 4};
  data.facts = {{"date", "2030-01-02T03:04:05Z"}, {"host", "node7"}, {"program", "solver"}};
  data.labels = {{"flags", "-O2 \"x\""}};
  data.useful_time = Statistic{7.5, 1.25, 2.5, -1, 4};
  data.regions.rows[0].extras = {{Extra::longest_visit, {8, 2, 2, 0, 4}}};
  data.regions.rows[1].extras = {{Extra::longest_visit, {0.75, 0.125, 0.375, 2, 4}},
                                 {Extra::thread_time, {8, 1, 3, 2, 4}},
                                 {Extra::thread_imbalance, {5, 1, 1.5, 1, 4}}};
  return detail::make_report(std::move(data));
}

/// The same, as one process's report over four threads.
inline Report threads_sample_report(const std::vector<std::string>& more_regions = {}) {
  detail::ReportData data = detail::data_of(full_sample_report(more_regions));
  data.regions.over = StatisticsOver::threads;
  data.run_time = detail::single(2.5, 0);
  data.mpi_share.reset();
  data.regions.rows[1].extras.erase(Extra::thread_time);
  data.regions.rows[1].extras.erase(Extra::thread_imbalance);
  return detail::make_report(std::move(data));
}

}  // namespace papiary::test
