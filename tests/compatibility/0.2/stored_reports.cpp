// Usage: stored_reports FOLDER
// Release 0.2's read_json.hpp, on the reports that the release wrote.

#include <fstream>
#include <papiary/profile/read_json.hpp>

#include "../require.hpp"

using papiary::Report, papiary::Statistic;

int main(int /*argc*/, char** argv) {
  std::ifstream ranks_file{argv[1] + std::string{"/ranks.json"}};
  std::ifstream threads_file{argv[1] + std::string{"/threads.json"}};
  const Report ranks = papiary::read_json(ranks_file);
  const Report threads = papiary::read_json(threads_file, here);

  require(ranks.over() == papiary::StatisticsOver::ranks);
  require(ranks.run_time() == Statistic{10, 2.5, 2.5, 0, 4});
  require(ranks.mpi_share() == Statistic{1, 0, 0.5, 3, 4});
  require(ranks.find({"solve", "sweep"}, "thread_time") == Statistic{8, 1, 3, 2, 4});
  require(ranks.find({"solve", "sweep"}, "thread_imbalance") == Statistic{5, 1, 1.5, 1, 4});

  require(threads.over() == papiary::StatisticsOver::threads);
  require(threads.run_time() == Statistic{2.5, 2.5, 2.5, 0, 1});

  for (const Report& report : {ranks, threads}) {
    require(report.facts().at("host") == "node7" && report.labels().at("flags") == "-O2 \"x\"");
    require(report.find({"solve", "sweep"}, "longest_visit") ==
            Statistic{0.75, 0.125, 0.375, 2, 4});
    require(report.find({"solve", "sweep"}, "IPC").value().mean() == 2.5);
    require(report.regions().size() == 3 && report.problems().size() == 1);
  }
}
